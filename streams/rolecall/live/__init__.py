"""The live system: a Faust worker round the engine, its state in Redis, and a client for the other commands."""
