# 4 Gb DDR3-1600 chips. The currents are those of DRAMsim3's configurations, which run the chips at
# 1.35 V; gem5 has the same x8 currents at 1.5 V, which is DDR3's standard supply and is taken here.
# Other grades and densities take the currents of their width, with their own timings.
version: 1
volts: 1.5
milliamps:
  x8:
    idd0: 55     # one bank opened and closed every tRC
    idd2n: 32    # standby, every bank closed
    idd3n: 38    # standby, a row open
    idd4r: 157   # reading
    idd4w: 125   # writing
    idd5: 235    # refreshing
  x16:
    idd0: 66
    idd2n: 32
    idd3n: 47
    idd4r: 235
    idd4w: 171
    idd5: 235
