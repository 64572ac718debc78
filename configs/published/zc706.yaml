version: 1
source: ZC706
citation: The MasLiang/CNN-On-FPGA tutorial
design: pipeline-zc706
groups:
  - name: its Verilog under Verilator
    points:
      - {name: A frame, figure: cycles.per_step, unit: cycles, published: 37285, mark: measured, tolerance: 2}

  - name: multipliers for the convolutions
    figure: cost.convolution_multipliers
    unit: DSPs
    steps: 1
    tolerance: 0
    points:
      - {name: All in parallel, set: {pipeline.allocation: parallel}, published: 4100}
      - {name: One output map at a time, set: {pipeline.allocation: one_map}, published: 325}
      - {name: One for each output map, set: {pipeline.allocation: one_multiplier}, published: 28}
