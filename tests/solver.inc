## Tests of the gravity solver.
