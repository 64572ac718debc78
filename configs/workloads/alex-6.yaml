# AlexNet's layer FC6: shape and densities from Table III of the EIE paper. The pattern is random.
activation_density: 0.351
layers:
  - {type: fc, name: alex-6, inputs: 9216, outputs: 4096, density: 0.09, bias: false, activation: relu}
