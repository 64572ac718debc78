# The ZedBoard's Zynq. Totals are from tool reports and platform files. A block is two halves,
# whose shapes (depth, width) are as in Yosys's library. That RAMs of up to 64 words go to LUTs is assumed.
version: 1
title: XC7Z020
fpga:
  dsps: 220
  multipliers_per_dsp: 1
  ram_blocks: 140   # of 36 Kb
  parts_per_block: 2
  part_shapes: [[512, 36], [1024, 18], [2048, 9], [4096, 4], [8192, 2], [16384, 1]]
  two_port_width: 18   # a wider shape has one port that reads and one that writes
  lut_ram_depth: 64
