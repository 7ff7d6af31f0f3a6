# ChEMBL: 23,871 molecules and their potency on 691 targets, 0.55% of them measured.
# From ChEMBL 22.1 (CC BY-SA 3.0; Gaulton et al., NAR 45, 2017), as published in DeepChem.
# README.md in this folder says how to make the three files.
data:
  split: {type: folds, file: data/chembl/folds.npy, valid: [0], test: [1]}
features:
  fingerprint: {type: matrix, file: data/chembl/x.npz}
heads:
  potency: {type: regression, labels: data/chembl/y.npz}
metrics: {min_labels: 3, min_training_labels: 10}
