"""Blind sets: a situation, one message, and the outcome that a good concierge would produce."""
