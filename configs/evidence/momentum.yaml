# Skipping against zero-filling on ChEMBL: momentum, with and without L2 weight decay.
data:
  split: {type: folds, file: ../data/chembl/folds.npy, valid: [0], test: [1]}
features:
  fingerprint: {type: matrix, file: ../data/chembl/x.npz}
heads:
  potency: {type: regression, labels: ../data/chembl/y.npz}
metrics: {min_labels: 3, min_training_labels: 10}
trunk: {type: mlp, hidden: [64], dropout: 0.1}
optimizer: {type: sgd, momentum: 0.9}
training: {epochs: 25, batch_size: 128, patience: 3}
sweep:
  vary:
    optimizer.absent: [skip, zero]
    optimizer.weight_decay: [0, 1e-3]
    optimizer.lr: [0.003, 0.01, 0.03, 0.1]
  by: [optimizer.absent, optimizer.weight_decay]
  seeds: 3
  select: potency.rmse
  keep: none
