base: ese
workload: ../workloads/spotter.yaml
channels: 2
pes: 3
fifo_depth: 5
clock_mhz: 150
bits: {weight: 10, index: 3}
memory:
  grade: 1066F
  chip_gbit: 2
