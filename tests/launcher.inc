## Tests of whimrun.
