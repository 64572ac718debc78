# NeuralTalk's matrix LSTM: shape and densities from Table III of the EIE paper. The pattern is random.
activation_density: 1
layers:
  - {type: fc, name: nt-lstm, inputs: 1201, outputs: 2400, density: 0.1, bias: false, activation: none}
