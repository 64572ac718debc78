# The first layer of the ESE paper's speech network. Shapes are second-hand. The density is
# inferred: with fillers it stores the 11.2% that 282 and 2,520 GOPS imply.
layers:
  - {type: lstm, name: lstm, inputs: 153, cells: 1024, projection: 512, peepholes: true, density: 0.105}
