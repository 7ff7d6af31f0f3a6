# Learned task weights, on the simulated clinic of quickstart.yaml.
# docs/optimizers.md has the options. Compare with
#   --set training.balancer=fixed, dwa or pcgrad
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
training:
  balancer: {type: uncertainty, lr_scale: 10}
