import io

import pandas as pd
import pytest

from knn_core import Settings, evaluate, load_table, predict
from knn_core.analysis import predict as predicting
from knn_core.analysis.similar import Lookup
from knn_core.experiment import Experiment
from knn_core.tables.samples import bundled_file


def test_predictions_keep_the_input_and_run_no_formula():
    data = load_table(b"x,c\n1,=1+1\n2,=1+1\n3,-1\n4,-1\n")
    new = 'id,x,+note\n007,1.50,"@SUM(A1), ok"\n008,,-2\n009,400,\n'
    assert predict(data, new.encode(), Settings(1)).csv().decode().splitlines() == [
        "\ufeffid,x,'+note,predicted c,share -1,share =1+1,far from training data,features filled in",
        "007,1.50,\"'@SUM(A1), ok\",'=1+1,0,1,no,0",
        "008,,-2,-1,0.5,0.5,no,1",
        "009,400,,-1,1,0,yes,0",
    ]
    assert predict(data, b"n;x\na;2,5\n", Settings(1)).csv().decode().splitlines()[1] == 'a;"2,5";-1;"0,5";"0,5";no'


def test_every_test_row_comes_with_its_truth_prediction_and_shares():
    experiment = Experiment(load_table("penguins"), Settings(9))
    rows = pd.read_csv(io.BytesIO(predicting.tested_rows_csv(experiment)))
    original = pd.read_csv(bundled_file("penguins")).iloc[rows["row"] - 2].reset_index(drop=True)
    assert rows["species"].equals(original["species"])
    assert rows["bill_length_mm"].equals(original["bill_length_mm"])
    assert (rows["true species"] == rows["predicted species"]).sum() == evaluate("penguins", Settings(9)).correct
    assert (len(rows), rows.filter(like="share").sum(axis=1).round(2).eq(1).all()) == (104, True)


@pytest.mark.parametrize(
    ("separator", "decimal", "written"), [(";", ",", ";,"), (";", ".", ";."), ("\t", ",", ",."), (",", ".", ",.")]
)
def test_every_download_has_the_same_separator_and_decimal_mark(separator, decimal, written):
    lines = ["x c", *(f"{n}{decimal}{n * n % 10}5 {'ab'[n % 2]}" for n in range(20))]
    content = "\n".join(lines).replace(" ", separator).encode()
    data, settings = load_table(content), Settings(4)
    for download, column in (
        (predict(data, content, settings).csv(), "share a"),
        (predicting.tested_rows_csv(Experiment(data, settings)), "share a"),
        (Lookup(data, settings).csv(2), "distance"),
    ):
        assert pd.read_csv(io.BytesIO(download), sep=written[0], decimal=written[1])[column].dtype == float
