"""Generate data with a known shape: two classes on a plane, or a number along a curve.

Each shape is a function that takes (size,) class numbers, which are 0 or 1, and returns (size, 2) points.
"""

from collections.abc import Callable, Iterable

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.errors import KNNLabError, quoted, require_choice, require_whole

DEFAULT_SIZE, DEFAULT_NOISE = 400, 0.2
CLASSES = ("A", "B")


def _from_polar(radius: Floats, angle: Floats) -> Floats:
    return np.c_[radius * np.cos(angle), radius * np.sin(angle)]


def _moons(labels: Ints, random: np.random.RandomState) -> Floats:
    flip = 1.0 - 2 * labels
    return _from_polar(flip, np.pi * random.rand(len(labels))) + np.c_[labels, labels / 2]


def _circles(labels: Ints, random: np.random.RandomState) -> Floats:
    return _from_polar(1.5 - 0.8 * labels, 2 * np.pi * random.rand(len(labels)))


def _spirals(labels: Ints, random: np.random.RandomState) -> Floats:
    along = np.sqrt(random.rand(len(labels)))
    return _from_polar(0.3 + 3.2 * along, 3 * np.pi * along + np.pi * labels)


def _gaussians(labels: Ints, random: np.random.RandomState) -> Floats:
    return np.c_[labels, labels / 2] + random.normal(scale=0.4, size=(len(labels), 2))


def _xor(labels: Ints, random: np.random.RandomState) -> Floats:
    sign = random.choice([-1, 1], len(labels))
    return np.c_[sign, sign * (1 - 2 * labels)] * random.uniform(0.1, 2, (len(labels), 2))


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
    """Return the height of the curve that the "wave" sample follows, without noise."""
    return np.sin(1.2 * x) + 0.15 * x


def generate(shape: str, size: int = DEFAULT_SIZE, noise: float = DEFAULT_NOISE, seed: int = 0) -> tuple[Floats, Ints]:
    """Generate points of two classes in one of the SHAPES.

    Args:
        shape: The name of the shape.
        size: The number of points.
        noise: The standard deviation of the random shift that is added to each coordinate.
        seed: The seed of the random numbers.

    Returns:
        (size, 2) points and their (size,) class numbers.
    """
    require_choice("The shape", shape, SHAPES)
    _check_size_and_noise(size, noise)
    random = np.random.RandomState(seed)
    labels = np.arange(size) % 2
    return SHAPES[shape](labels, random) + random.normal(scale=noise, size=(size, 2)), labels


def points_csv(points: Iterable[tuple[float, float, str]], names: str = "x,y") -> bytes:
    """Write (x, y, class name) points as a CSV file, so that they are read like any other data.

    `names` is the header of the two coordinates.
    """
    return "".join([f"{names},class\n", *(f"{x:.4f},{y:.4f},{name}\n" for x, y, name in points)]).encode()


def shape_csv(shape: str, size: int, noise: float) -> bytes:
    """Generate one of the samples in GENERATED as a CSV file."""
    if shape == WAVE:
        return wave_csv(size, noise)
    points, labels = generate(shape, size, noise)
    return arrays_csv(points, labels)


def wave_csv(size: int, noise: float, seed: int = 0) -> bytes:
    """Generate noisy points along the curve `wave` as a CSV file with the columns x and target."""
    _check_size_and_noise(size, noise)
    random = np.random.RandomState(seed)
    x = random.uniform(0, 10, size)
    targets = wave(x) + random.normal(scale=noise, size=size)
    lines = (f"{place:.4f},{target:.4f}\n" for place, target in zip(x, targets, strict=True))
    return "".join(["x,target\n", *lines]).encode()


def _check_size_and_noise(size: int, noise: float) -> None:
    require_whole("The size", size, 10, 1_000_000)
    if not 0 <= noise <= 10:
        raise KNNLabError(f"The noise must be from 0 to 10, not {quoted(noise)}.")


def arrays_csv(points: Floats, sides: Ints, names: str = "x,y") -> bytes:
    """Write (rows, 2) points as a CSV file. `sides` has their class numbers, and 0 and 1 are written as A and B."""
    pairs = zip(points.tolist(), sides.tolist(), strict=True)
    return points_csv(((x, y, CLASSES[label]) for (x, y), label in pairs), names)
