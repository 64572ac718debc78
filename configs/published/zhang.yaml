version: 1
source: Zhang
citation: 'Zhang et al., "Optimizing FPGA-based Accelerator Design for Deep Convolutional Neural Networks", FPGA 2015'
design: zhang-fpga15
groups:
  - name: busy cycles of one group
    unit: cycles
    mark: inferred
    scale: 0.5
    tolerance: 0
    points:
      - {name: Layer 1, figure: layers.0.busy_cycles, published: 366025}
      - {name: Layer 2, figure: layers.1.busy_cycles, published: 255150}
      - {name: Layer 3, figure: layers.2.busy_cycles, published: 168831}
      - {name: Layer 4, figure: layers.3.busy_cycles, published: 127764}
      - {name: Layer 5, figure: layers.4.busy_cycles, published: 85176}

  # ports.write and tile.start_cycles are fitted, once for all layers.
  - name: both groups on the board
    fitted: true
    unit: ms
    scale: 0.00001
    tolerance: 5
    points:
      - {name: Layer 1, figure: layers.0.cycles, published: 7.67}
      - {name: Layer 2, figure: layers.1.cycles, published: 5.35}
      - {name: Layer 3, figure: layers.2.cycles, published: 3.79}
      - {name: Layer 4, figure: layers.3.cycles, published: 2.88}
      - {name: Layer 5, figure: layers.4.cycles, published: 1.93}
      - {name: All five, figure: cycles.total, published: 21.61, tolerance: 3}
      - {name: Rate, figure: gops.useful, unit: GFLOPS, scale: 1, published: 61.62, tolerance: 3}

  - name: the board
    points:
      - {name: Multipliers and adders, figure: cost.dsps, unit: DSPs, published: 2240, tolerance: 0}
      - {name: Power, unit: W, published: 18.61, unchecked: the power of an FPGA is not modelled}
