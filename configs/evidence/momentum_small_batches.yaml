# Skipping against zero-filling on ChEMBL: momentum on batches of 32 rows.
data:
  split: {type: folds, file: ../data/chembl/folds.npy, valid: [0], test: [1]}
features:
  fingerprint: {type: matrix, file: ../data/chembl/x.npz}
heads:
  potency: {type: regression, labels: ../data/chembl/y.npz}
metrics: {min_labels: 3, min_training_labels: 10}
trunk: {type: mlp, hidden: [64], dropout: 0.1}
optimizer: {type: sgd, momentum: 0.9}
training: {epochs: 20, batch_size: 32, patience: 2}
sweep:
  vary:
    optimizer.absent: [skip, zero]
    optimizer.lr: [0.003, 0.01, 0.03]
  by: [optimizer.absent]
  seeds: 2
  select: potency.rmse
  keep: none
