## Tests of whimgrav.
