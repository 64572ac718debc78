# Measured on DDR3-1600K, one 64-bit rank of 4 Gb x8 chips, open page, row hits first, with 64-byte
# requests offered at most one a clock. Each list is DRAMsim3, Ramulator 1, DRAMSys 5.0.
version: 1
source: DDR3
citation: Runs of DRAMsim3, Ramulator 1 and DRAMSys 5.0. Errors are against the nearest of the three.
design: ese
requests: 100000
mark: measured
tolerance: 5
groups:
  - name: bandwidth
    figure: bandwidth_gbs
    unit: GB/s
    points:
      - {name: "Sequential reads, saturated", trace: sequential, among: [12.32, 12.32, 12.32], tolerance: 1}
      - {name: "Random reads, saturated", trace: random, among: [8.11, 8.15, 7.73]}
      - {name: "2 reads to 1 write, saturated", trace: mixed, among: [7.15, 7.33, 6.61]}
      - {name: "Random reads, 16 outstanding", trace: random, outstanding: 16, among: [7.32, 7.49, 7.44]}

  - name: read latency
    figure: read_latency_ns
    unit: ns
    points:
      - {name: "Random, 16 outstanding", trace: random, outstanding: 16, among: [138.6, 136.8, 136.7]}
      - {name: "Random, 1 outstanding", trace: random, outstanding: 1, among: [48.7, 48.7, 47.7]}
      - {name: "Sequential, 1 outstanding", trace: sequential, outstanding: 1, among: [20.9, 20.8, 19.6]}
