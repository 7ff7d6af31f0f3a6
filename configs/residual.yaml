# Embeddings and a residual MLP, on the simulated clinic of quickstart.yaml.
data:
  table: data/clinic.csv
  id: [patient]
features:
  body: {type: numeric, columns: [age, bmi, daily_steps, pulse]}
  background: {type: categorical, columns: [smoker, site], embedding: 4}
heads:
  diagnoses: {type: binary, columns: [diabetes, hypertension, kidney_disease]}
  profile: {type: multiclass, columns: [profile]}
  measurements: {type: regression, columns: [glucose, systolic]}
trunk:
  type: mlp
  hidden: [64, 64, 64]
  activation: gelu
  layer_norm: true
  residual: true
  dropout: 0.1
  input_dropout: 0.02
