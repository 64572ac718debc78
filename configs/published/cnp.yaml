version: 1
source: CNP
citation: Farabet et al., FPL 2009
design: cnp
groups:
  - name: one 512 x 384 plane
    unit: GOPS
    mark: inferred
    points:
      - {name: Peak rate, figure: gops.peak, published: 24.5, tolerance: 0}
      - {name: Rate against the peak, figure: gops.useful, published: 24.5, tolerance: 10}

  - name: a frame of 340 million connections
    points:
      - {name: Time, unit: ms, published: 100, unchecked: its layers and its memory bandwidth are not known}
