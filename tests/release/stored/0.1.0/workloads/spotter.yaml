name: spotter
activation_density: 0.8
layers:
  - {type: gru, name: front, inputs: 6, cells: 14, reset_after: false, density: 0.5, unevenness: 0.2}
  - {type: lstm, name: back, cells: 12, projection: 7, peepholes: true, bidirectional: true}
  - {type: fc, name: head, outputs: 5, activation: relu6, bias_mean: 0.3}
  - {type: softmax}
