# An engine for each layer on a ZC706, from the MasLiang/CNN-On-FPGA tutorial. The stages are those
# of its Verilog; pipeline.allocation gives the three others that it weighs.
engine: tiled
workload: tutorial-cnn # published
device: xc7z045      # published
clock_mhz: 200       # published
composition: pipeline # published
images: 4            # a pipeline's rate shows only from the second image
pipeline:
  # Published, but for the last: the tutorial's two FC layers share their 100 multipliers.
  stages: 4x1x4x4 8x4x2x2 16x8 100x1 4x1
  spare_rows: 2      # assumed
numbers:
  weight_bits: 16    # published
  map_bits: 16       # assumed
tile:
  start_cycles: 0    # assumed
post:
  lanes: 16          # assumed
ports:
  count: 2           # assumed
  write: 1           # assumed
  mbs: 1600          # assumed
on_chip:
  weights: true      # published
memory:
  port_bits: 64      # assumed
