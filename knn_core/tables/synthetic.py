"""Data with a known shape: two classes on a plane, or a number along a curve."""

from collections.abc import Callable, Iterable

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import KNNLabError, quoted, require_choice, require_whole

DEFAULT_SIZE, DEFAULT_NOISE = 400, 0.2
CLASSES = ("A", "B")


def _polar(radius: Floats, angle: Floats) -> Floats:
    return np.c_[radius * np.cos(angle), radius * np.sin(angle)]


def _moons(side: Ints, random: np.random.RandomState) -> Floats:
    flip = 1.0 - 2 * side
    return _polar(flip, np.pi * random.rand(len(side))) + np.c_[side, side / 2]


def _circles(side: Ints, random: np.random.RandomState) -> Floats:
    return _polar(1.5 - 0.8 * side, 2 * np.pi * random.rand(len(side)))


def _spirals(side: Ints, random: np.random.RandomState) -> Floats:
    along = np.sqrt(random.rand(len(side)))
    return _polar(0.3 + 3.2 * along, 3 * np.pi * along + np.pi * side)


def _gaussians(side: Ints, random: np.random.RandomState) -> Floats:
    return np.c_[side, side / 2] + random.normal(scale=0.4, size=(len(side), 2))


def _xor(side: Ints, random: np.random.RandomState) -> Floats:
    sign = random.choice([-1, 1], len(side))
    return np.c_[sign, sign * (1 - 2 * side)] * random.uniform(0.1, 2, (len(side), 2))


SHAPES: dict[str, Callable[[Ints, np.random.RandomState], Floats]] = {
    "moons": _moons,
    "circles": _circles,
    "spirals": _spirals,
    "gaussians": _gaussians,
    "xor": _xor,
}
WAVE = "wave"
GENERATED = (*SHAPES, WAVE)


def wave(x: Floats) -> Floats:
    return np.sin(1.2 * x) + 0.15 * x


def generate(shape: str, size: int = DEFAULT_SIZE, noise: float = DEFAULT_NOISE, seed: int = 0) -> tuple[Floats, Ints]:
    """(size, 2) points and their class numbers. `noise` is the standard deviation of the jitter."""
    require_choice("The shape", shape, SHAPES)
    _check(size, noise)
    random, side = np.random.RandomState(seed), np.arange(size) % 2
    return SHAPES[shape](side, random) + random.normal(scale=noise, size=(size, 2)), side


def points_csv(points: Iterable[tuple[float, float, str]], names: str = "x,y") -> bytes:
    """Generated and drawn points become a CSV file, so that they are read like any other data."""
    return "".join([f"{names},class\n", *(f"{x:.4f},{y:.4f},{name}\n" for x, y, name in points)]).encode()


def shape_csv(shape: str, size: int, noise: float) -> bytes:
    return wave_csv(size, noise) if shape == WAVE else arrays_csv(*generate(shape, size, noise))


def wave_csv(size: int, noise: float, seed: int = 0) -> bytes:
    _check(size, noise)
    random = np.random.RandomState(seed)
    x = random.uniform(0, 10, size)
    lines = (f"{a:.4f},{b:.4f}\n" for a, b in zip(x, wave(x) + random.normal(scale=noise, size=size), strict=True))
    return "".join(["x,target\n", *lines]).encode()


def _check(size: int, noise: float) -> None:
    require_whole("The size", size, 10, 1_000_000)
    if not 0 <= noise <= 10:
        raise KNNLabError(f"The noise must be from 0 to 10, not {quoted(noise)}.")


def arrays_csv(points: Floats, sides: Ints, names: str = "x,y") -> bytes:
    return points_csv(
        ((x, y, CLASSES[side]) for (x, y), side in zip(points.tolist(), sides.tolist(), strict=True)), names
    )
