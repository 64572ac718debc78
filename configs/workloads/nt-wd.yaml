# NeuralTalk's matrix Wd: shape and densities from Table III of the EIE paper. The pattern is random.
activation_density: 1
layers:
  - {type: fc, name: nt-wd, inputs: 600, outputs: 8791, density: 0.11, bias: false, activation: none}
