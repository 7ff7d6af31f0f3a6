# A random search with cross-validation on the simulated clinic: `lacuna sweep configs/sweep.yaml`.
data:
  table: data/clinic.csv
  id: [patient]
features:
  body: {type: numeric, columns: [age, bmi, daily_steps, pulse]}
  background: {type: categorical, columns: [smoker, site]}
heads:
  diagnoses: {type: binary, columns: [diabetes, hypertension, kidney_disease]}
  measurements: {type: regression, columns: [glucose, systolic]}
sweep:
  samples: 4
  folds: 3
  vary:
    optimizer.lr: {log_uniform: [3e-4, 3e-2]}
    trunk.dropout: {uniform: [0, 0.4]}
    shape:
      variants:
        shallow: {trunk.hidden: [64], training.batch_size: 64}
        deep: {trunk.hidden: [64, 64, 64], training.batch_size: 128}
  by: [shape]
