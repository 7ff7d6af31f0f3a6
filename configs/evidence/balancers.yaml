# The task balancers against the plain sum on NHANES, with the rate tuned for each.
data:
  table: ../data/nhanes/nhanes_adults.csv
  split: {type: folds, column: Fold, valid: [0], test: [1]}
features:
  numbers: {type: numeric, columns: [Age, Poverty, Weight, Height, BMI, Pulse, SleepHrsNight]}
  groups: {type: categorical, columns: [Gender, Race1, Education, MaritalStatus, Work, PhysActive, Smoke100]}
heads:
  conditions: {type: binary, columns: [Diabetes, SleepTrouble]}
  self_report: {type: multiclass, columns: [HealthGen, Depressed]}
  measurements: {type: regression, columns: [BPSysAve, TotChol, DirectChol, Testosterone]}
sweep:
  vary:
    training.balancer: [fixed, uncertainty, dwa, pcgrad]
    optimizer.lr: [1e-3, 2e-3, 4e-3]
  by: [training.balancer]
  seeds: 3
  keep: none
