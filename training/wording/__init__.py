"""Trains the served reply models to choose and word acts."""
