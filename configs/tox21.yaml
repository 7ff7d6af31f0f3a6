# Tox21: 7,831 molecules and 12 toxicity assays, 83% of them measured.
# From the NIH Tox21 Data Challenge 2014, as published in MoleculeNet (Wu et al., Chem. Sci. 9, 2018).
# README.md in this folder says how to make the three files.
data:
  split: {type: folds, file: data/tox21/folds.npy, valid: [0], test: [1]}
features:
  fingerprint: {type: matrix, file: data/tox21/x.npz}
heads:
  assays: {type: binary, labels: data/tox21/y.npz}
metrics: {min_labels: 3}
