"""Places on a sphere. Across a town, the true shape of the Earth changes a distance by under 1%."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Position = tuple[float, float]
"""Latitude and longitude."""

_EARTH_RADIUS_M = 6_371_009


def unit_vectors(positions: Sequence[Position]) -> NDArray[np.float64]:
    latitude, longitude = np.radians(np.array(positions, float).reshape(-1, 2)).T
    across = np.cos(latitude)
    return np.column_stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])


def metres(a: Position, b: Position) -> float:
    return 2 * _EARTH_RADIUS_M * math.asin(min(1, math.dist(*unit_vectors([a, b])) / 2))


def is_on_earth(latitude: float, longitude: float) -> bool:
    """Not so the metres of a national grid, nor the zeros that stand for a place not found."""
    return abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude, longitude) != (0, 0)
