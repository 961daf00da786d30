## Tests and benchmarks of the network.
