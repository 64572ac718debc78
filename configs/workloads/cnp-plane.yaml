# One pass of CNP's 7 x 7 convolver over a frame of 512 x 384. The paper's layers are not known.
input: [1, 384, 512]
layers:
  - {type: conv, name: conv, outputs: 1, kernel: 7}
