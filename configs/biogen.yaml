# Biogen ADME: 3,521 molecules and six properties, two of them measured on about 5%.
# From Fang et al., J. Chem. Inf. Model. (2023). README.md in this folder says where the file is.
data:
  table: data/biogen/ADME_public_set_3521.csv
  id: [Internal ID]
  split: {type: random, valid: 0.15, test: 0.15}
features:
  molecule: {type: smiles, column: SMILES}
heads:
  adme: {type: regression, columns: ["LOG *"]}
