"""Whole conversations as tests, for the project and for an operator's own town."""
