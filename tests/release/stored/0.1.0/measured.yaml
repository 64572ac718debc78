version: 1
source: Bench prototype
citation: Made-up figures for a test
design: designs/short.yaml
groups:
  - name: peak
    vary: {pes: [2, 4]}
    plot: peak
    figure: gops.peak
    unit: GOPS
    tolerance: 1
    points:
      - {name: Two channels, published: [1.2, 2.4]}
      - {name: Four channels, set: {channels: 4}, published: [2.4, 4.8], mark: plot}
  - name: sizes
    workload: workloads/springs.mtx
    points:
      - {name: Fill, figure: storage.nonzeros, over: ops.0.rows, scale: 6, published: 11, tolerance: 0}
      - {name: Slower clock, figure: gops.peak, baseline: {clock_mhz: 300}, among: [2, 3], tolerance: 0}
      - {name: Power, published: 4, unit: W, unchecked: no power is modelled}
