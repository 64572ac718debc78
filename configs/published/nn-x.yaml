version: 1
source: nn-X
citation: Gokhale et al., CVPR Workshops 2014
design: nn-x
groups:
  # clock_mhz is fitted to the peak.
  - name: eight 10 x 10 filters on 500 x 500
    fitted: true
    points:
      - {name: Rate against the peak, figure: gops.useful, unit: GOPS, published: 227, tolerance: 10}

  - name: the board
    points:
      - {name: Multipliers, figure: cost.dsps, unit: DSPs, published: 800, mark: second-hand, tolerance: 0}
      - {name: Best measured rate, unit: GOPS, published: 200, unchecked: its layers are not known}
