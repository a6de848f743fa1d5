"""The bundled samples, read once."""

from knn_core import Settings, load_table

WINE, IRIS, PENGUINS = map(load_table, ("wine", "iris", "penguins"))


PLAIN = Settings(k=7, ties="smallest", scale="none")
