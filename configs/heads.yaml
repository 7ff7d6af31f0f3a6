# Ordinal, count, Gaussian and quantile heads, on the simulated clinic of quickstart.yaml.
data:
  table: data/clinic.csv
  id: [patient]
features:
  body: {type: numeric, columns: [age, bmi, daily_steps, pulse]}
  background: {type: categorical, columns: [smoker, site]}
heads:
  severity: {type: ordinal, columns: [severity], classes: [none, mild, moderate, severe]}
  visits: {type: count, columns: [visits]}
  inflammation: {type: gaussian, columns: [crp], transform: log}  # some cells read "<0.5"
  measurements: {type: quantile, columns: [glucose, systolic], quantiles: [0.05, 0.5, 0.95]}
  # The table stores 0 for those who were never referred, which says nothing about admission.
  admission: {type: binary, columns: [admitted], observed_if: referred, hidden: [16]}
