"""Trains the tracker."""
