version: 1
source: ZedBoard
citation: Lu Min (Xihua University), an article on MobileNetV2 on a ZedBoard
design: mobilenetv2-zedboard
groups:
  - name: MobileNetV2
    points:
      - {name: Work, figure: pe_cycles.mac, unit: multiply-adds, published: 300774272, mark: inferred, tolerance: 0}
      - name: Time an image
        unit: s
        published: 17.821
        unchecked: the article gives no clock, precision or parallelism
