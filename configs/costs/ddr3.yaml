# One 4 Gb x8 DDR3-1600 chip, as the configurations of gem5 and DRAMsim3 give it. gem5 runs it at
# 1.5 V and DRAMsim3 at 1.35 V. Other grades and chips take the same currents with their own timings.
version: 1
volts: 1.5
milliamps:
  idd0: 55     # one bank opened and closed every tRC
  idd2n: 32    # standby, every bank closed
  idd3n: 38    # standby, a row open
  idd4r: 157   # reading
  idd4w: 125   # writing
  idd5: 235    # refreshing
