# Simulated, not published: the ESE design that docs/guides/study.md arrives at. It keeps the paper's
# clock, streams and number formats, and fits the DSPs and RAM blocks of the same FPGA.
base: ese
pes: 64
fifo_depth: 16
vector:
  lanes: 4
memory:
  port_bits: 1024
  bus_bits: 128
