# The network of the MasLiang/CNN-On-FPGA tutorial, with its 407,700 weights made synthetic. The
# ReLU between the FC layers is assumed.
input: [1, 256, 100]
layers:
  - {type: conv, name: conv1, outputs: 4, kernel: 5, activation: relu}
  - {type: max_pool, name: pool1, kernel: 2}
  - {type: conv, name: conv2, outputs: 8, kernel: 5, activation: relu}
  - {type: max_pool, name: pool2, kernel: 2}
  - {type: conv, name: conv3, outputs: 16, kernel: 5, activation: relu}
  - {type: max_pool, name: pool3, kernel: 2}
  - {type: fc, name: fc1, outputs: 100, activation: relu}
  - {type: fc, name: fc2, outputs: 4}
