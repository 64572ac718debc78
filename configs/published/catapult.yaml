version: 1
source: Catapult
citation: Ovtcharov et al., Microsoft white paper, 2015
design: catapult
mark: second-hand
groups:
  # The clock and the array's shape are not disclosed, and are fitted.
  - name: AlexNet
    points:
      - {name: Rate, figure: images_per_s, unit: images/s, published: 134, tolerance: 5, fitted: true}
      - {name: Power, unit: W, published: 25, unchecked: the power of an FPGA is not modelled}
