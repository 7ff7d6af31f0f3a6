# Adds a task to the model of quickstart.yaml. From the repository's root, first run
# `lacuna train configs/quickstart.yaml`, which writes runs/quickstart.
transfer: {from: ../runs/quickstart, freeze: 3}
data:
  table: data/clinic.csv
  id: [patient]
heads:
  diagnoses: {type: binary, columns: [diabetes, hypertension, kidney_disease]}
  severity: {type: ordinal, columns: [severity], classes: [none, mild, moderate, severe]}
