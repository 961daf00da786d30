## whimrun.
