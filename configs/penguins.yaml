# Palmer penguins: 344 birds, as a check of the defaults on a very small table.
# From Horst, Hill and Gorman (2020) and the Palmer Station LTER (CC0).
data:
  table: data/penguins/penguins_raw.csv
  split: {type: random, valid: 0.2, test: 0.2}
heads:
  bird: {type: multiclass, columns: [Species, Sex]}
  isotopes: {type: regression, columns: ["Delta*"]}
