base: &b {lr: 1e-3, betas: [0.9, .99]}
optimizer: {<<: *b, type: adam}
heads:
  "a.b": {columns: ["NR-*", ~, true, 0x1f]}
note: |
  two
  lines
