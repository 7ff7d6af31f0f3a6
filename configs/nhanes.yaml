# NHANES: 11,778 adults and eight outcomes of three kinds.
# From the CDC/NCHS surveys of 2009 to 2012, for statistical analysis only, as published in
# R. Pruim's R package NHANES. README.md in this folder says how to make the table.
data:
  table: data/nhanes/nhanes_adults.csv
  id: [ID]
  split: {type: folds, column: Fold, valid: [0], test: [1]}
heads:
  conditions: {type: binary, columns: [Diabetes, SleepTrouble]}
  self_report: {type: multiclass, columns: [HealthGen, Depressed]}
  measurements: {type: regression, columns: [BPSysAve, TotChol, DirectChol, Testosterone]}
metrics: {min_labels: 3}
