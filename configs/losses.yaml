# Losses other than the defaults, and weights, on the simulated clinic of quickstart.yaml.
data:
  table: data/clinic.csv
  id: [patient]
features:
  body: {type: numeric, columns: [age, bmi, daily_steps, pulse]}
  background: {type: categorical, columns: [smoker, site]}
heads:
  common:
    type: binary
    columns: [{column: diabetes, weight: 2}, hypertension]
    loss: {type: binary_cross_entropy, pos_weight: auto, smoothing: 0.05}
  rare: {type: binary, columns: [kidney_disease], loss: {type: focal, gamma: 2}}
  profile:
    type: multiclass
    columns: [profile]
    loss: {type: softmax_cross_entropy, class_weights: auto, smoothing: 0.05}
    weight: 0.5
  measurements: {type: regression, columns: [glucose, systolic], loss: {type: huber, delta: 1}}
  inflammation: {type: regression, columns: [crp], transform: log10, loss: mae}
