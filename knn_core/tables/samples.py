"""List the data sets that come with KNN Lab, and find their files."""

from pathlib import Path

from knn_core.tables.synthetic import GENERATED, SHAPES

_PACKAGE = Path(__file__).resolve().parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""The folder with app.py and data/. It is inside the package in an installed wheel, and above it in a checkout."""

BUNDLED = {
    "banknote": "BankNote",
    "iris": "Iris",
    "wine": "Wine",
    "breast_cancer": "Breast cancer",
    "digits": "Digits",
    "penguins": "Penguins",
    "cars": "Cars",
}
SAMPLES = BUNDLED | {name: "XOR" if name == "xor" else name.title() for name in GENERATED}
"""The title that the page shows for each sample, by the sample's name in code."""

ABOUT = {
    "banknote": "Two classes of banknote, genuine and forged, from four measures of their photos.",
    "iris": "Three species of iris, from the size of their flowers.",
    "wine": "Wines of three grape varieties, from their chemistry.",
    "breast_cancer": "Benign and malignant tumours, from the shape of their cells.",
    "digits": "Handwritten digits of 8 × 8 pixels.",
    "penguins": "Three species of penguin, from their bodies and islands.",
    "cars": "The miles a gallon of cars from 1970 to 1982.",
    "wave": "Generated points along a curve.",
} | dict.fromkeys(SHAPES, "Generated points of two classes.")


def bundled_file(name: str) -> Path:
    """Return the path of the CSV file of a sample in BUNDLED."""
    return APP_FOLDER / "data" / f"{name}.csv"
