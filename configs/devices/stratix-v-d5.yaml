# Catapult's FPGA. Totals are from tool reports and platform files; a DSP has two 18 x 18 multipliers.
# A block's shapes (depth, width) are as in Yosys's library. That RAMs of up to 32 words go to LUTs is assumed.
version: 1
title: Stratix V D5
fpga:
  dsps: 1590
  multipliers_per_dsp: 2
  ram_blocks: 2014   # of 20 Kb
  parts_per_block: 1
  part_shapes: [[512, 40], [1024, 20], [2048, 10], [4096, 5], [8192, 2], [16384, 1]]
  two_port_width: 20   # in true dual-port mode, as Quartus's glossary gives it for the M20K
  lut_ram_depth: 32
