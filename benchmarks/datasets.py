"""Generated tables."""

import numpy as np
import pandas as pd


def clustered(rows, features, classes=3, seed=0):
    """Overlapping Gaussian classes."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, classes, rows)
    centres = rng.normal(size=(classes, features))
    centres *= 3.5 / np.linalg.norm(centres[:, None] - centres, axis=2).max()
    return centres[labels] + rng.normal(size=(rows, features)), labels


def uniform(rows, features, seed=0):
    """Two classes either side of a wave, with a tenth of the labels flipped."""
    rng = np.random.default_rng(seed)
    points = rng.random((rows, features))
    return points, ((np.sin(9 * points[:, 0]) / 4 + 0.5 > points[:, 1]) ^ (rng.random(rows) < 0.1)).astype(int)


def measurements_csv(path, rows, features, seed=0):
    points, labels = clustered(rows, features, seed=seed)
    frame = pd.DataFrame(points.round(4)).add_prefix("feature_")
    frame.assign(kind=np.array(["ash", "birch", "cedar"])[labels]).to_csv(path, index=False)
    return path


def pixels_csv(path, rows, seed=0):
    """A label, then 784 mostly blank pixels, without a header."""
    rng = np.random.default_rng(seed)
    labels, lit = rng.integers(0, 10, rows), rng.random((10, 784), np.float32) * 0.4
    pixels = rng.integers(1, 256, (rows, 784), np.uint8) * (rng.random((rows, 784), np.float32) < lit[labels])
    pd.DataFrame(pixels).set_index(labels).to_csv(path, header=False)
    return path
