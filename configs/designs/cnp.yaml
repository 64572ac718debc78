# CNP: Farabet et al., FPL 2009. Every published value here is second-hand. Its memory bandwidth is
# not known, so the ports are assumed to keep up with a pixel a clock each way.
engine: convolver
workload: cnp-plane
clock_mhz: 250       # published
tm: 1                # published: one convolver
tn: 1
convolver:
  kernel: 7          # published
  line_words: 1024   # assumed
numbers:
  weight_bits: 16    # published, with 48-bit sums
  map_bits: 16       # assumed
tile:
  input_words: 8192  # assumed
  output_words: 16384 # assumed
  start_cycles: 8    # assumed
post:
  lanes: 1           # assumed
ports:
  count: 2           # assumed
  write: 1           # assumed
  mbs: 600           # assumed
host:
  command_us: 1      # assumed: a soft CPU starts each layer
memory:
  grade: 1066F       # assumed
  bus_bits: 32       # assumed
  port_bits: 128     # assumed
