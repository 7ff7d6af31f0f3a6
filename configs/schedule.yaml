# A learning rate that warms up and then falls, on the simulated clinic of quickstart.yaml.
# docs/optimizers.md has the options. Try another schedule with, for example,
#   --set 'optimizer.schedule={type: plateau, patience: 1, factor: 0.5}'
data:
  table: data/clinic.csv
  id: [patient]
features:
  body: {type: numeric, columns: [age, bmi, daily_steps, pulse]}
  background: {type: categorical, columns: [smoker, site]}
heads:
  diagnoses: {type: binary, columns: [diabetes, hypertension, kidney_disease]}
  measurements: {type: regression, columns: [glucose, systolic]}
optimizer:
  type: adamw
  lr: 5e-3
  schedule: {type: cosine, warmup: 0.05, eta_min: 1e-5}
training: {epochs: 20, patience: 0}
