# Zhang et al., "Optimizing FPGA-based Accelerator Design for Deep Convolutional Neural Networks",
# FPGA 2015, on a VC707. Two values are fitted to the board's five layer times.
engine: tiled
workload: alexnet-conv
device: xc7vx485t    # published
clock_mhz: 100       # published
tm: 64               # published
tn: 7                # published
numbers:
  format: float32    # published
tile:
  input_words: 16384 # assumed
  weight_words: 128  # assumed: an 11 x 11 kernel fits
  output_words: 1024 # assumed
  start_cycles: 160  # fitted
post:
  lanes: 16          # assumed
ports:
  count: 11          # inferred: 4.5 GB/s in all (second-hand)
  write: 2           # fitted
  mbs: 400           # published (second-hand)
memory:
  grade: 1600K       # assumed
  bus_bits: 64       # assumed
