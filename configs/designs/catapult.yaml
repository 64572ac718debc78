# Catapult: Ovtcharov et al., Microsoft white paper, 2015. Every published value here is
# second-hand. The PE count, clock and number format are not disclosed, so any match is a fit.
engine: tiled
workload: alexnet    # inferred
device: stratix-v-d5 # published
clock_mhz: 250       # fitted to the published 134 images a second, with the array's shape
tm: 64               # fitted
tn: 8                # fitted
pixels:
  columns: 5         # fitted
numbers:
  weight_bits: 16    # assumed
  map_bits: 16       # assumed
tile:
  input_words: 16384 # assumed
  weight_words: 128  # assumed
  output_words: 1024 # assumed
  start_cycles: 0    # assumed
post:
  lanes: 64          # assumed
ports:
  count: 3           # assumed: the ports never hold DDR3 back
  write: 1           # assumed
  mbs: 16000         # assumed
on_chip:
  map_kib: 1024      # maps stay on chip (published); the size is assumed
memory:
  grade: 1333H       # published
  bus_bits: 128      # inferred from 21.3 GB/s: two channels, here in lockstep
  port_bits: 1024    # assumed
