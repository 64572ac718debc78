# nn-X: Gokhale et al., CVPR Workshops 2014. The clock is fitted to the published peak of 227 GOPS.
engine: convolver
workload: nn-x-layer
device: xc7z045      # assumed
clock_mhz: 142       # fitted
tm: 8                # published: eight convolvers; assumed to share one input map
tn: 1
convolver:
  kernel: 10         # published
  line_words: 512    # assumed
numbers:
  weight_bits: 16    # published as Q8.8; here the binary point follows each layer's range
  map_bits: 16       # published, likewise
tile:
  input_words: 8192  # assumed
  output_words: 16384 # assumed
  start_cycles: 8    # assumed
post:
  lanes: 8           # assumed: one for each convolver
ports:
  count: 8           # published: four each way
  write: 4           # published
  mbs: 950           # published
host:
  command_us: 1      # assumed
memory:
  grade: 1600K       # assumed
  bus_bits: 64       # assumed
  port_bits: 256     # assumed
