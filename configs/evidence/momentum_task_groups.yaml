# Skipping against zero-filling when tasks arrive in groups: momentum. sort_by_task.py makes the data.
data:
  split: {type: folds, file: ../data/chembl-by-task/folds.npy, valid: [0], test: [1]}
features:
  fingerprint: {type: matrix, file: ../data/chembl-by-task/x.npz}
heads:
  potency: {type: regression, labels: ../data/chembl-by-task/y.npz}
metrics: {min_labels: 3, min_training_labels: 10}
trunk: {type: mlp, hidden: [64], dropout: 0.1}
optimizer: {type: sgd, momentum: 0.9}
training: {epochs: 25, batch_size: 128, patience: 3, shuffle: false}
sweep:
  vary:
    optimizer.absent: [skip, zero]
    optimizer.lr: [0.003, 0.01, 0.03]
  by: [optimizer.absent]
  seeds: 3
  select: potency.rmse
  keep: none
