# Rows with a label for the rare kidney_disease come more often, on the simulated clinic.
data:
  table: data/clinic.csv
  id: [patient]
features:
  body: {type: numeric, columns: [age, bmi, daily_steps, pulse]}
  background: {type: categorical, columns: [smoker, site]}
heads:
  diagnoses: {type: binary, columns: [diabetes, hypertension, kidney_disease]}
training:
  sampling: {type: rare_tasks, power: 0.5}
