# ToxCast: 8,615 molecules and 617 assays, 29% of them measured.
# From the US EPA (Richard et al., Chem. Res. Toxicol. 29, 2016), as published in MoleculeNet.
# README.md in this folder says how to make the three files.
data:
  split: {type: folds, file: data/toxcast/folds.npy, valid: [0], test: [1]}
features:
  fingerprint: {type: matrix, file: data/toxcast/x.npz}
heads:
  assays: {type: binary, labels: data/toxcast/y.npz}
metrics: {min_labels: 3}
