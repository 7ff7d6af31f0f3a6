# One model for all eight NHANES tasks against a model for each, with the rate tuned for each.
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
    tasks:
      variants:
        all: {}
        Diabetes: {heads: {alone: {type: binary, columns: [Diabetes]}}}
        SleepTrouble: {heads: {alone: {type: binary, columns: [SleepTrouble]}}}
        HealthGen: {heads: {alone: {type: multiclass, columns: [HealthGen]}}}
        Depressed: {heads: {alone: {type: multiclass, columns: [Depressed]}}}
        BPSysAve: {heads: {alone: {type: regression, columns: [BPSysAve]}}}
        TotChol: {heads: {alone: {type: regression, columns: [TotChol]}}}
        DirectChol: {heads: {alone: {type: regression, columns: [DirectChol]}}}
        Testosterone: {heads: {alone: {type: regression, columns: [Testosterone]}}}
    optimizer.lr: [1e-3, 2e-3, 4e-3]
  by: [tasks]
  seeds: 3
  keep: none
