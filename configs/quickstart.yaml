# Three kinds of task on a simulated clinic, in which most outcomes are blank.
# `build/lacuna_simulate configs/data/clinic.csv` writes the table. Its other outcomes are
# severity (none, mild, moderate, severe), visits (a count), crp (with "<0.5"), referred, and
# admitted (which only means something where referred is 1).
data:
  table: data/clinic.csv
  id: [patient]
features:
  body: {type: numeric, columns: [age, bmi, daily_steps, pulse]}
  background: {type: categorical, columns: [smoker, site]}
heads:
  diagnoses: {type: binary, columns: [diabetes, hypertension, kidney_disease]}
  profile: {type: multiclass, columns: [profile]}
  measurements: {type: regression, columns: [glucose, systolic]}
