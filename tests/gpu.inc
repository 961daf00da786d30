## Tests of the GPU layer.
