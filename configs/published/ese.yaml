version: 1
source: ESE
citation: 'Han et al., "ESE: Efficient Speech Recognition Engine with Sparse LSTM on FPGA", FPGA 2017, arXiv 1612.00694'
design: ese
groups:
  # vector.lanes is fitted to the latency, and the workload's density to the ratio of the two rates.
  - name: one step of the first layer
    fitted: true
    points:
      - {name: Latency, figure: latency_us.per_step, unit: us, published: 82.7, mark: second-hand, tolerance: 3}
      - {name: Sparse rate, figure: gops.issued, unit: GOPS, published: 282, tolerance: 4}
      - {name: Dense-equivalent rate, figure: gops.dense_equivalent, unit: GOPS, published: 2520, tolerance: 4}

  - name: speed-up over the dense model
    plot: ese-speed-up
    vary: {prune.density: [0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1]}
    baseline: {prune.density: 1}
    figure: cycles.per_step
    unit: times
    mark: plot
    points:
      - name: Balanced, ideal memory
        set: {memory.model: ideal}
        published: &balanced [1.30, 1.42, 1.64, 1.96, 2.42, 3.15, 4.42, 5.23, 6.2]
        tolerance: 7
      - name: Balanced, DDR3
        published: *balanced
        tolerance: 10
      - name: Plain, DDR3
        set: {prune.method: magnitude}
        published: [1.29, 1.36, 1.54, 1.80, 2.16, 2.71, 3.72, 4.56, 5.5]
        tolerance: 10
        miss_up_to: 24
        cause: >-
          Plain pruning loses to the unevenness of the trained weights, which are not public. Random
          weights are nearly balanced as they are.

  - name: the board
    points:
      - {name: Multipliers, figure: cost.dsps, unit: DSPs, published: 1504, mark: second-hand, tolerance: 3}
      - {name: Power, unit: W, published: 41, unchecked: An FPGA's power is not modelled.}
