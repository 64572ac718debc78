# AlexNet's layer FC7: shape and densities from Table III of the EIE paper. The pattern is random.
activation_density: 0.353
layers:
  - {type: fc, name: alex-7, inputs: 4096, outputs: 4096, density: 0.09, bias: false, activation: relu}
