## Tests of spawned chares and of flow control.
