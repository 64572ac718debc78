# A filter for each of nn-X's eight 10 x 10 convolvers, over one plane. The layers that the paper
# measured are not known, so this one is assumed.
input: [1, 500, 500]
layers:
  - {type: conv, name: conv, outputs: 8, kernel: 10}
