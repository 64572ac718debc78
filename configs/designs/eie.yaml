# EIE: Han et al., "EIE: Efficient Inference Engine on Compressed Deep Neural Network", ISCA 2016.
workload: alex-7
device: asic-45nm    # published
clock_mhz: 800       # published
channels: 1          # published
pes: 64              # published
fifo_depth: 8        # published
skip_zeros: true     # published
bias_column: true    # published
bits:
  weight: 16         # published
  codebook: 4        # published
  index: 4           # published
  pointer: 16        # assumed
  activation: 16     # published
buffers:
  weights: on_chip   # published
  vectors: on_chip   # published
  sram_bits: 64      # published
sram:
  entry_kib: 128     # published
  pointer_kib: 32    # published
  vector_kib: 2      # published
vector:
  layout: per_pe     # published
prune:
  method: magnitude  # inferred: balanced pruning came with ESE
