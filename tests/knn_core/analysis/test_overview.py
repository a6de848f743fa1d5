from knn_core import Settings, load_table
from knn_core.analysis.overview import dominance_note, duplicates_note
from knn_core.experiment import Experiment
from tests.support.samples import PLAIN, WINE


def test_duplicates_and_a_dominant_column_are_pointed_out():
    assert "2 rows with the same features as an earlier row, 1 of them" in duplicates_note(
        load_table(b"x,c\n.5,a\n.5,a\n.5,b\n2,b")
    )
    assert duplicates_note(WINE) is None
    assert "“proline”" in dominance_note(Experiment(WINE, PLAIN))
    assert dominance_note(Experiment(WINE, Settings())) is None
