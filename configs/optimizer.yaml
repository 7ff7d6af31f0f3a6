# An update rule and what surrounds it, on the simulated clinic of quickstart.yaml.
# docs/optimizers.md has the options. Try another rule with, for example,
#   --set 'optimizer={type: rmsprop, lr: 1e-3, centered: true}'
data:
  table: data/clinic.csv
  id: [patient]
features:
  body: {type: numeric, columns: [age, bmi, daily_steps, pulse]}
  background: {type: categorical, columns: [smoker, site]}
heads:
  diagnoses: {type: binary, columns: [diabetes, hypertension]}
  rare: {type: binary, columns: [kidney_disease], lr_scale: 2, weight_decay: 0}
  measurements: {type: regression, columns: [glucose, systolic]}
optimizer:
  type: nadam
  lr: 3e-3
  weight_decay: 0.01
  decoupled_weight_decay: true
  clip_norm: 1
  average: 0.9
training: {batch_size: 32, accumulate: 4}
