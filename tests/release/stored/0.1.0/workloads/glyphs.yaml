input: [2, 11, 9]
layers:
  - {type: conv, name: edges, outputs: 6, kernel: [3, 2], stride: [2, 1], activation: relu}
  - {type: conv, name: mix, outputs: 6, kernel: 3, padding: same, groups: 2, activation: tanh}
  - {type: add, name: skip, with: edges}
  - {type: average_pool, name: shrink, kernel: 2, ceil_mode: true}
  - {type: fc, name: classes, outputs: 4}
