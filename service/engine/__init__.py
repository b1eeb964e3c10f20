"""Runs the agent as a service: turns in batches, their commits, and the calls that follow them."""
