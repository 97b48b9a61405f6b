"""Real R synthpop, in a worker process."""
