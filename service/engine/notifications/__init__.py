"""Tells an owner of each booking and of each visitor who asks for a person, and sends guests a confirmation.

A notification is stored in the same commit as what it tells of (`events`), and is later put into words
(`letters`) and sent (`channels`) until it has gone (`notifier`).
"""
