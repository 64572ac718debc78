# AlexNet's three FC layers in a chain, with the shapes and densities of Table III of the EIE paper.
# The patterns are random. Each bias_mean is fitted: with it, ReLU leaves about the share of
# activations that the table gives for the next layer, 35.3% and 37.5%.
activation_density: 0.351
layers:
  - {type: fc, name: fc6, inputs: 9216, outputs: 4096, density: 0.09, activation: relu, bias_mean: -0.146}
  - {type: fc, name: fc7, outputs: 4096, density: 0.09, activation: relu, bias_mean: -0.077}
  - {type: fc, name: fc8, outputs: 1000, density: 0.25, activation: none}
