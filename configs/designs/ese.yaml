# ESE: Han et al., "ESE: Efficient Speech Recognition Engine with Sparse LSTM on FPGA", FPGA 2017.
# "Second-hand" figures are the paper's, as other papers and articles give them.
workload: ese-lstm1
device: xcku060      # published
clock_mhz: 200       # published
channels: 32         # published (second-hand)
pes: 32              # published (second-hand)
fifo_depth: 8        # published (second-hand)
skip_zeros: false    # inferred: no detector is drawn
bits:
  weight: 12         # published (second-hand)
  index: 4           # inferred from EIE
  pointer: 16        # assumed
  activation: 16     # published (second-hand)
buffers:
  entries: 512       # assumed
  pointers: 512      # assumed
vector:
  lanes: 1           # fitted to the published 82.7 us
  multipliers: 16    # published (second-hand)
  table: 4096        # assumed
prune:
  method: balanced   # published
memory:
  model: ddr3        # published; two memories of 4 GB (second-hand)
  grade: 1600K       # inferred: 1600 x 64 bits matches the port's rate
  bus_bits: 64       # inferred
  port_bits: 512     # published
  fifo_words: 256    # published
  burst_words: 16    # assumed
link:
  latency_us: 1      # assumed
  bandwidth_gbs: 6   # assumed
