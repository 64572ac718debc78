# AlexNet's five convolutions as Zhang et al. (FPGA 2015) ran them: two equal groups of each, with
# nothing in between. Sizes are inferred; they reproduce the paper's table of cycles. Each layer has
# its own input, and in layers 1 and 3 each group has its own copy of the 3 or 256 input maps.
layers:
  - {type: conv, name: conv1, input: [6, 227, 227], outputs: 96, kernel: 11, stride: 4, groups: 2}
  - {type: conv, name: conv2, input: [96, 27, 27], outputs: 256, kernel: 5, padding: 2, groups: 2}
  - {type: conv, name: conv3, input: [512, 13, 13], outputs: 384, kernel: 3, padding: 1, groups: 2}
  - {type: conv, name: conv4, input: [384, 13, 13], outputs: 384, kernel: 3, padding: 1, groups: 2}
  - {type: conv, name: conv5, input: [384, 13, 13], outputs: 256, kernel: 3, padding: 1, groups: 2}
