# VGG-16's layer FC6: shape and densities from Table III of the EIE paper. The pattern is random.
activation_density: 0.183
layers:
  - {type: fc, name: vgg-6, inputs: 25088, outputs: 4096, density: 0.04, bias: false, activation: relu}
