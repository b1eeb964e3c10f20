"""How well a tracker understands people, on data kept out of its training."""
