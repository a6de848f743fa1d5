"""Turn a drawn or photographed sign, such as a digit, into a row of a table of pixels, such as Digits."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from knn_core.arrays import Floats
from knn_core.dataset import Dataset
from knn_core.tables.formats.pictures import SIDE, Pixels, in_colour, in_grey

_CANVAS = 100  # a drawing's coordinates are below this
_SLANTS = (0, -0.2, -0.4, 0.2)  # a sign is tried at each of these slants
_WIDTHS = (1, 0.85)  # it is also tried at these shares of the usual width
_WORKING_SIDE = 48  # a sign has this many pixels a side while it is brought to the table's size and boldness


def pixels_for(dataset: Dataset) -> Pixels | None:
    """Return the function that turns a picture into a row of this table, or None if its rows are not pictures."""
    if dataset.origin.thumbnails:
        by_feature_count = {SIDE * SIDE: in_grey, 3 * SIDE * SIDE: in_colour}
        return by_feature_count.get(len(dataset.features))
    if dataset.image_side:
        return Handwriting(dataset).row_of
    return None


def drawn(strokes: list[list[tuple[int, int]]]) -> Image.Image:
    """Draw strokes in black on white. Each stroke is a list of (x, y) points with coordinates from 0 to 99."""
    picture = Image.new("L", (4 * _CANVAS, 4 * _CANVAS), "white")
    for stroke in filter(None, strokes):
        points = [(4 * x, 4 * y) for x, y in [*stroke, stroke[-1]]]  # a line needs at least two points
        ImageDraw.Draw(picture).line(points, fill="black", width=8, joint="curve")
    return picture


class Handwriting:
    """The handwriting of a table of pixels: the usual size and boldness of its signs.

    Comparing pixels works only if a new sign has the same place, size and boldness as the table's, so it is redrawn to
    match. "Ink" is a pixel's value on a scale from 0 (blank paper) to 1 (the strongest value in the table).
    """

    def __init__(self, dataset: Dataset) -> None:
        self._side = dataset.image_side or 1
        sample = np.nan_to_num(dataset.values[:: len(dataset) // 1000 + 1])  # a thousand rows are enough
        self._blank = float(np.median(sample[:, 0]))  # the pixel in the corner is nearly always paper
        self._full = float(sample.flat[np.abs(sample - self._blank).argmax()])
        self._inks = (sample - self._blank) / (self._full - self._blank or 1)
        # Ink where the table seldom has any would outweigh all else once the pixels are scaled.
        self._most_ink = np.quantile(self._inks, 0.95, axis=0)
        is_inked = self._inks.reshape(-1, self._side, self._side) > 0.3
        self._width, self._height = (
            np.median(is_inked.any(axis).sum(axis=1)) / self._side * _WORKING_SIDE for axis in (1, 2)
        )

    def row_of(self, picture: Image.Image) -> Floats:
        """Turn a picture of a sign into a (features,) row of the table.

        The sign is redrawn at a few widths and slants. The version that comes nearest to some row of the table is kept.
        """
        grey = np.asarray(picture.convert("L"), float)
        border = np.r_[grey[0], grey[-1], grey[:, 0], grey[:, -1]]
        ink = np.abs(grey - np.median(border))  # the border shows the colour of the paper
        sign = Image.fromarray(((ink > ink.max() / 2) * 255).astype(np.uint8))
        sign = sign.crop(sign.getbbox())
        candidates = np.array([self._redrawn(_slanted(sign, slant), share) for slant in _SLANTS for share in _WIDTHS])
        squared_distances = (
            (candidates**2).sum(axis=1)[:, None] - 2 * candidates @ self._inks.T + (self._inks**2).sum(axis=1)
        )
        best = np.minimum(candidates[squared_distances.min(axis=1).argmin()], self._most_ink)
        return (self._blank + best * (self._full - self._blank)).round(3)

    def _redrawn(self, sign: Image.Image, share_of_width: float) -> Floats:
        """Redraw the sign with an ever broader pen until it has about the usual amount of ink. Return its pixels."""
        for pen in range(1, _WORKING_SIDE // 4, 2):
            canvas = _centred(sign, max(self._width * share_of_width - pen, 1), max(self._height - pen, 1))
            if pen > 1:
                canvas = canvas.filter(ImageFilter.MaxFilter(pen))
            if np.asarray(canvas).mean() / 255 >= 0.9 * self._inks.mean():
                break
        return np.asarray(canvas.resize((self._side, self._side), Image.Resampling.BOX)).ravel() / 255


def _slanted(sign: Image.Image, slant: float) -> Image.Image:
    room = abs(slant) * sign.height
    shear = (1, slant, -room if slant > 0 else 0, 0, 1, 0)
    leaning = sign.transform((sign.width + round(room) + 1, sign.height), Image.Transform.AFFINE, shear)
    return leaning.crop(leaning.getbbox())


def _centred(sign: Image.Image, width: float, height: float) -> Image.Image:
    """Put the sign in the middle of a square canvas, scaled to `height` and no wider than `width`.

    A flat sign, such as a dash, is made less tall than that.
    """
    scale = height / max(sign.height, sign.width / 2)
    size = max(round(min(sign.width * scale, width)), 1), max(round(sign.height * scale), 1)
    canvas = Image.new("L", (_WORKING_SIDE, _WORKING_SIDE))
    small = sign.resize(size, Image.Resampling.BOX).point(lambda level: 255 if level > 40 else 0)
    canvas.paste(small, ((_WORKING_SIDE - size[0]) // 2, (_WORKING_SIDE - size[1]) // 2))
    return canvas
