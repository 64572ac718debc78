# NeuralTalk's matrix We: shape and densities from Table III of the EIE paper. The pattern is random.
activation_density: 1
layers:
  - {type: fc, name: nt-we, inputs: 4096, outputs: 600, density: 0.1, bias: false, activation: none}
