# Shared experts with a gate for each head, on the simulated clinic of quickstart.yaml.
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
trunk: {type: mmoe, experts: 4, hidden: [32]}
