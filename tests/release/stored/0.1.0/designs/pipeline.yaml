engine: tiled          # the kind of accelerator (sparse, tiled, convolver)
workload: tutorial-cnn # what runs when -w is not given (a preset or a file)
device: xc7z045        # the FPGA or process whose costs are estimated (none, asic-45nm, stratix-v-d5, xc7vx485t, xc7z020, xc7z045, xcku060)
clock_mhz: 200         # the accelerator's clock (1 to 10000)
seed: 1                # of synthetic weights, inputs and memory jitter (0 to 4294967295)
composition: pipeline  # one engine reused layer by layer, or one for each layer (sequential, pipeline)
images: 4              # synthetic images in a run without --input or --steps (1 to 1000000)
tm: 16                 # output maps computed at once (1 to 4096)
tn: 4                  # input maps taken at once (1 to 4096)
pixels:
  rows: 1              # rows of output pixels computed at once (1 to 4096)
  columns: 1           # columns of output pixels computed at once (1 to 4096)
numbers:
  format: fixed        # of weights, maps and sums (fixed, float32)
  weight_bits: 16      # of a fixed-point weight (2 to 16)
  map_bits: 16         # of a fixed-point value of a map (2 to 16)
tile:
  input_words: 4096    # in each half of each of the tn input banks (1 to 16777216)
  weight_words: 256    # in each half of each of the tm x tn weight banks (1 to 16777216)
  output_words: 1024   # sums in each half of each of the tm output banks (1 to 16777216)
  start_cycles: 0      # to start on a tile with a new block of weights (0 to 100000)
post:
  lanes: 16            # values a cycle through bias, activation, addition and pooling (1 to 65536)
  table: 4096          # segments in each activation table (a power of two from 256 to 65536)
ports:
  count: 2             # memory ports of an engine, each one way (2 to 1024)
  write: 1             # how many of them write; the others read (1 to 1023)
  mbs: 1600            # MB/s through each port (1 to 1e+06)
on_chip:
  weights: true        # all weights stay in block RAM (true, false)
  map_kib: 0           # room for maps between layers; those that do not fit go to DDR3 (0 to 4194304)
host:
  command_us: 0        # the host's time to start each layer, or a whole pipeline (0 to 10000)
pipeline:
  allocation: listed   # the multipliers of each convolution (listed, parallel, one_map, one_multiplier)
  stages: 3x2 2x1      # the engines of the first layers with weights; the rest get tm x tn (TMxTN or TMxTNxROWSxCOLUMNS for each, with spaces between; null)
  spare_rows: 1        # in a row buffer, beyond the fewest that work (0 to 65536)
memory:
  model: ddr3          # with ideal memory, data is always on hand (ddr3, ideal)
  grade: 1600K         # DDR3 speed grade (1066F, 1333H, 1600K)
  bus_bits: 64         # data bus of each DDR3 memory (a power of two from 16 to 1024)
  chip_gbit: 4         # density of a chip; sets capacity and tRFC (a power of two from 1 to 8)
  chip_bits: 8         # width of a chip; sets page size, tRRD and tFAW (a power of two from 8 to 16)
  queue_depth: 32      # requests in the controller's read queue, and in its write queue (1 to 1024)
  jitter_ns: 0         # random stalls: each response is late by up to this (0 to 100000)
  port_bits: 64        # a word; each port moves one a cycle, each way (a power of two from 16 to 16384)
  fifo_words: 256      # words in flight on a port, each way (1 to 65536)
  burst_words: 16      # in the DMA's longest transaction (1 to 4096)
link:
  latency_us: 1        # of each transfer over the host's PCIe link (0 to 10000)
  bandwidth_gbs: 6     # of the host's PCIe link (0.001 to 1000)
