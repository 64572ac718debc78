# MobileNetV2 on a ZedBoard, after an article by Lu Min (Xihua University). The article gives no
# clock, precision or parallelism. It has a unit for each kind of layer; here one array and its
# post unit do them all.
engine: tiled
workload: mobilenetv2 # published
device: xc7z020      # published
clock_mhz: 100       # assumed
tm: 24               # assumed
tn: 8                # assumed
numbers:
  weight_bits: 16    # assumed
  map_bits: 16       # assumed
tile:
  input_words: 4096  # assumed
  weight_words: 32   # assumed
  output_words: 1024 # assumed
  start_cycles: 8    # assumed
post:
  lanes: 8           # assumed
ports:
  count: 4           # assumed
  write: 2           # assumed
  mbs: 800           # assumed: 64 bits a clock
host:
  command_us: 10     # an ARM core issues commands (published); its time is assumed
memory:
  grade: 1066F       # published
  bus_bits: 32       # published
  chip_bits: 16      # assumed
  chip_gbit: 2       # assumed
  port_bits: 128     # assumed
