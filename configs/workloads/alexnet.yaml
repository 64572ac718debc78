# AlexNet, whole, with its two groups, pooling and FC layers. Local response normalisation is left
# out, as no engine has it. 60,954,656 synthetic weights; 724,406,816 multiply-adds.
input: [3, 227, 227]
layers:
  - {type: conv, name: conv1, outputs: 96, kernel: 11, stride: 4, activation: relu}
  - {type: max_pool, name: pool1, kernel: 3, stride: 2}
  - {type: conv, name: conv2, outputs: 256, kernel: 5, padding: 2, groups: 2, activation: relu}
  - {type: max_pool, name: pool2, kernel: 3, stride: 2}
  - {type: conv, name: conv3, outputs: 384, kernel: 3, padding: 1, activation: relu}
  - {type: conv, name: conv4, outputs: 384, kernel: 3, padding: 1, groups: 2, activation: relu}
  - {type: conv, name: conv5, outputs: 256, kernel: 3, padding: 1, groups: 2, activation: relu}
  - {type: max_pool, name: pool5, kernel: 3, stride: 2}
  - {type: fc, name: fc6, outputs: 4096, activation: relu}
  - {type: fc, name: fc7, outputs: 4096, activation: relu}
  - {type: fc, name: fc8, outputs: 1000}
