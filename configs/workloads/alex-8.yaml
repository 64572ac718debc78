# AlexNet's layer FC8: shape and densities from Table III of the EIE paper. The pattern is random.
activation_density: 0.375
layers:
  - {type: fc, name: alex-8, inputs: 4096, outputs: 1000, density: 0.25, bias: false, activation: none}
