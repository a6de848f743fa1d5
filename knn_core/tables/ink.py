"""A drawn or photographed sign as a row of a table of pixels, such as Digits."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from knn_core.arrays import Floats
from knn_core.dataset import Dataset
from knn_core.tables.formats.pictures import SIDE, Pixels, in_colour, in_grey

_CANVAS = 100  # a drawing's coordinates are below this
_SLANTS, _WIDTHS = (0, -0.2, -0.4, 0.2), (1, 0.85)
_FINE = 48  # pixels a side, while the sign is brought to the training rows' size and boldness


def pixels_for(dataset: Dataset) -> Pixels | None:
    """The way to turn a picture into a row of this table, if there is one."""
    if dataset.origin.thumbnails:
        return {SIDE * SIDE: in_grey, 3 * SIDE * SIDE: in_colour}.get(len(dataset.features))
    return Hand(dataset).row_of if dataset.image_side else None


def drawn(strokes: list[list[tuple[int, int]]]) -> Image.Image:
    picture = Image.new("L", (4 * _CANVAS, 4 * _CANVAS), "white")
    for stroke in filter(None, strokes):
        ImageDraw.Draw(picture).line([(4 * x, 4 * y) for x, y in [*stroke, stroke[-1]]], "black", 8, "curve")
    return picture


class Hand:
    """How a table's signs are written. Pixels compare well only for a sign of their place, size and boldness."""

    def __init__(self, dataset: Dataset) -> None:
        self._side, known = dataset.image_side or 1, np.nan_to_num(dataset.values[:: len(dataset) // 1000 + 1])
        self._blank = float(np.median(known[:, 0]))
        self._full = float(known.flat[np.abs(known - self._blank).argmax()])
        self._inks = (known - self._blank) / (self._full - self._blank or 1)
        # Ink where the table seldom has any would outweigh all else once the pixels are scaled.
        self._most = np.quantile(self._inks, 0.95, axis=0)
        is_inked = self._inks.reshape(-1, self._side, self._side) > 0.3
        self._width, self._height = (np.median(is_inked.any(axis).sum(axis=1)) / self._side * _FINE for axis in (1, 2))

    def row_of(self, picture: Image.Image) -> Floats:
        """Of a few widths and slants, the one that comes nearest to some row of the table."""
        grey = np.asarray(picture.convert("L"), float)
        ink = np.abs(grey - np.median(np.r_[grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
        sign = Image.fromarray(((ink > ink.max() / 2) * 255).astype(np.uint8))
        sign = sign.crop(sign.getbbox())
        tries = np.array([self._inked(_slanted(sign, slant), share) for slant in _SLANTS for share in _WIDTHS])
        gaps = (tries**2).sum(axis=1)[:, None] - 2 * tries @ self._inks.T + (self._inks**2).sum(axis=1)
        best = np.minimum(tries[gaps.min(axis=1).argmin()], self._most)
        return (self._blank + best * (self._full - self._blank)).round(3)

    def _inked(self, sign: Image.Image, share_of_width: float) -> Floats:
        """With an ever broader pen, until it has about as much ink as is usual."""
        for pen in range(1, _FINE // 4, 2):
            fine = _centred(sign, max(self._width * share_of_width - pen, 1), max(self._height - pen, 1))
            fine = fine.filter(ImageFilter.MaxFilter(pen)) if pen > 1 else fine
            if np.asarray(fine).mean() / 255 >= 0.9 * self._inks.mean():
                break
        return np.asarray(fine.resize((self._side, self._side), Image.Resampling.BOX)).ravel() / 255


def _slanted(sign: Image.Image, slant: float) -> Image.Image:
    room = abs(slant) * sign.height
    shear = (1, slant, -room if slant > 0 else 0, 0, 1, 0)
    leaning = sign.transform((sign.width + round(room) + 1, sign.height), Image.Transform.AFFINE, shear)
    return leaning.crop(leaning.getbbox())


def _centred(sign: Image.Image, width: float, height: float) -> Image.Image:
    """As tall as is usual, unless it is a flat one, and no wider than is usual."""
    scale = height / max(sign.height, sign.width / 2)
    size = max(round(min(sign.width * scale, width)), 1), max(round(sign.height * scale), 1)
    fine = Image.new("L", (_FINE, _FINE))
    small = sign.resize(size, Image.Resampling.BOX).point(lambda level: 255 * (level > 40))
    fine.paste(small, ((_FINE - size[0]) // 2, (_FINE - size[1]) // 2))
    return fine
