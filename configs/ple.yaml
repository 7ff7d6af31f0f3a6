# Two levels of shared and private experts, on the simulated clinic of quickstart.yaml.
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
trunk: {type: ple, levels: 2, shared_experts: 2, private_experts: 1, hidden: [32]}
