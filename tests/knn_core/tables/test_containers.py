"""Workbooks, JSON, Parquet and archives: read as the CSV is, or refused by name before they can grow."""

import bz2
import gzip
import io
import json
import pickle
import random
import subprocess
import sys
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import parquet

from knn_core import KNNLabError, Settings, load_table, predict
from knn_core.tables.limits import HOSTED
from knn_core.tables.samples import bundled_file
from tests.support.files import columns, labels, table, workbook
from tests.support.office import converted, ods, xlsb, zipped
from tests.support.pictures import album
from tests.support.servers import ROOT

CSV = bundled_file("penguins").read_bytes()
FRAME = pd.read_csv(io.BytesIO(CSV))
ROWS = [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]

FORMS = {
    **{
        f"json {orient}": lambda o=orient: FRAME.to_json(orient=o).encode()
        for orient in ("records", "columns", "split", "table", "index")
    },
    "json lines": lambda: FRAME.to_json(orient="records", lines=True).encode(),
    "json with gaps left out": lambda: json.dumps(
        [{k: v for k, v in zip(ROWS[0], row, strict=True) if v} for row in ROWS[1:]], indent=2
    ).encode(),
    "parquet": lambda: FRAME.set_index(FRAME.index * 7 % 344 + FRAME.index // 400).to_parquet(),
    "gz": lambda: gzip.compress(CSV),
    "zip": lambda: zipped({"README.md": "about", "data/birds.csv": CSV, "__MACOSX/data/._birds.csv": "x"}),
    "zipped workbook": lambda: zipped({"birds.xlsx": workbook(Birds=ROWS)}),
    "xlsb": lambda: xlsb({(r, c): value for r, row in enumerate(ROWS) for c, value in enumerate(row) if value}),
}


def saved(book, folder=None):
    buffer = io.BytesIO()
    book.save(buffer)
    if folder is None:
        return buffer.getvalue()
    (folder / "book.xlsx").write_bytes(buffer.getvalue())
    return folder / "book.xlsx"


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_csvs_table(form):
    data, expected = load_table(FORMS[form]()), load_table(CSV)
    assert (columns(data), labels(data)) == (columns(expected), labels(expected))


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_is_read_or_refused_cleanly(form):
    rng, original, refused = random.Random(0), FORMS[form](), 0
    for _ in range(25):
        content, at = (
            bytearray(original),
            rng.choice([rng.randrange(len(original)), len(original) - rng.randrange(1, 300)]),
        )
        content[at : at + rng.choice([1, 4, len(original)])] = rng.randbytes(rng.choice([0, 1, 4]))
        try:
            load_table(bytes(content), limits=HOSTED)
        except KNNLabError:
            refused += 1
    assert refused


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_merged_cells_and_the_fullest_sheet(ending, tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Notes=[["a", "b"], [1, 2], [3, 4]], Data=[])))
    book["Notes"]["P50"], sheet = "a remark", book["Data"]
    sheet["B3"], sheet["C3"] = "kind", "x"
    for number in range(60):
        sheet.cell(4 + number, 3, number + 0.5)
    for group, name in enumerate("abc"):
        sheet.cell(4 + 20 * group, 2, name)
        sheet.merge_cells(f"B{4 + 20 * group}:B{23 + 20 * group}")
    data = load_table(saved(book) if ending == "xlsx" else converted(saved(book, tmp_path), ending))
    assert (labels(data), data.origin.row_numbers[0]) == (list(np.repeat(list("abc"), 20)), 4)


def test_a_stray_cell_spoils_only_its_own_sheet_and_the_others_are_offered():
    book = openpyxl.load_workbook(io.BytesIO(workbook(Other=[["x"]], Birds=ROWS)))
    book["Other"]["A300000"] = "stray"
    assert len(load_table(saved(book), limits=HOSTED)) == 344
    with pytest.raises(KNNLabError, match=r"“Other” is over the limit.* another sheet: “Birds”"):
        load_table(saved(book), limits=HOSTED, sheet="Other")


def test_formulas_without_a_stored_value_are_named():
    with pytest.raises(KNNLabError, match="formulas with no stored value, as in C2"):
        load_table(workbook(Data=[["x", "y", "c"], *([n + 0.5, n % 2, f'=IF(A{n + 2}>3,"a","b")'] for n in range(9))]))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"+1 1:0.5 3:1.5\n-1 2:0.25 3:1\n" * 9, "libsvm"),
        (b"$FL2@(#) IBM SPSS" + bytes(99), "SPSS"),
        (pickle.dumps(ROWS), "pickle"),
        (bz2.compress(CSV), "other than .zip or .gz"),
        (FRAME.to_html().encode(), "web page"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "“a.csv”, “b.csv”"),
        (zipped({"word/document.xml": "<w/>"}), "Word"),
        (gzip.compress(gzip.compress(CSV)), "inside an archive"),
        (gzip.compress(CSV)[:-900], "damaged"),
        (b"[[1, 2], [3, 4]]", "no list of records"),
        (b'[{"x": 1},\n{"x": }]', "line 2"),
        (random.Random(0).randbytes(3000), "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_is_refused_by_name(content, name):
    with pytest.raises(KNNLabError, match=name):
        load_table(content)


def as_parquet(**arrays):
    buffer = io.BytesIO()
    parquet.write_table(pa.table(arrays), buffer, compression="zstd", dictionary_pagesize_limit=1 << 24)
    return buffer.getvalue()


def far_corner(folder):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["IV65536"] = 1
    return converted(saved(book, folder), "xls")


_REPEATED = '<table:table-row table:number-rows-repeated="%d">'
_REPEATED += '<table:table-cell table:number-columns-repeated="%d" %s</table:table-row>'
BOMBS = {
    "xls": far_corner,
    "xlsb": lambda _: xlsb({(0, 0): 1.0, (1_000_000, 16_000): 1.0}),
    "ods": lambda _: ods(_REPEATED % (1_000_000, 1000, 'office:value-type="float" office:value="1"/>')),
    "ods text": lambda _: ods(
        _REPEATED % (900, 9, 'office:value-type="string"><text:p><text:s text:c="900000"/></text:p></table:table-cell>')
    ),
    "gz": lambda _: gzip.compress(b"1.5,a\n" * (1 << 20)) * 100,
    "parquet": lambda _: as_parquet(x=np.zeros(30_000_000, np.int8)),
    "parquet text": lambda _: as_parquet(
        x=pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["a" * 100_000])
    ),
}

_UNDER_A_CAP = """
import resource, sys, time
from knn_core import KNNLabError, load_table
from knn_core.tables import limits
load_table("iris"), __import__("pyarrow.parquet")
memory = lambda name: int(next(line for line in open("/proc/self/status") if name in line).split()[1]) * 1024
cap = memory("VmData") + (1200 << 20)  # Arrow reserves far more than it touches
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
before, start = memory("VmHWM"), time.process_time()
try:
    load_table(sys.argv[1], limits=getattr(limits, sys.argv[2]))
except KNNLabError as error:
    print((memory("VmHWM") - before) >> 20, round(time.process_time() - start, 2), error)
"""


@pytest.mark.parametrize("limits", ["HOSTED", "LOCAL"])
@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_file_that_would_grow_past_the_limits_is_refused_first(bomb, limits, tmp_path):
    (path := tmp_path / "bomb").write_bytes(BOMBS[bomb](tmp_path))
    done = subprocess.run([sys.executable, "-c", _UNDER_A_CAP, path, limits], cwd=ROOT, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    megabytes, _, message = done.stdout.split(" ", 2)
    assert path.stat().st_size < 1 << 20
    assert int(megabytes) < 150
    assert "over the limit" in message or "nearly empty" in message


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_libreoffice_finds_the_same_cells_and_no_formula(kind, tmp_path):
    new = 'x,=note\n1.5,=1+1\n2,"a ""b"", <c> & é"\n8,@SUM(A1)\n9,_x0041_\n-3,-\n'
    result = predict(b"x,c\n1.5,+\n2,+\n8,-\n9,-\n", new.encode(), Settings(1))
    (path := tmp_path / f"out.{kind}").write_bytes(getattr(result, kind)())
    cells = list(openpyxl.load_workbook(io.BytesIO(converted(path, "xlsx"))).active.iter_rows())
    assert not [cell for row in cells for cell in row if cell.data_type == "f"]
    shown = [[str(cell.value).removeprefix("'" * (kind == "csv")) for cell in row] for row in cells]
    assert shown == [
        list(result.columns()),
        *map(list, zip(*(c.to_pylist() for c in result.columns().values()), strict=True)),
    ]
    assert [row[2] for row in shown[1:]] == list("++--+")


def test_a_parquet_column_of_lists_is_left_out_and_named():
    data = load_table(as_parquet(x=[1.5, 2.5, 0.5], tags=[[1], [], [2, 3]], c=["a", "b", "a"]))
    assert ([feature.name for feature in data.features], "“tags”" in data.origin.notes[0]) == (["x"], True)


def test_colons_can_separate_the_cells():
    data = load_table(b"".join(b"%d:0.%d:-1.5:CL%d\n" % (n * 7 % 5, n, n % 2) for n in range(20)))
    assert (data.values.shape, data.classes) == ((20, 3), ("CL0", "CL1"))


def test_parquet_is_read_as_its_frame_is():
    frame = pd.DataFrame(
        {
            "tag": [f"row {n}" for n in range(20)],
            "wait": pd.to_timedelta(np.arange(20) * 7 % 11, "min"),
            "class": ["a", "b"] * 10,
        }
    ).set_index("tag")
    keys = pa.array([uuid.UUID(int=n * 7**40).bytes for n in range(20)], pa.uuid())
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pandas(frame).append_column("key", keys), buffer)
    data = load_table(buffer.getvalue())
    assert (columns(data), set(data.origin.ignored)) == (columns(load_table(frame)), {"tag", "key"})
    assert columns(data)["wait"][1] == 420


def test_json_by_row_names_may_have_fewer_rows_than_columns():
    rows = {name: {"u": n + 0.5, "v": 2.5 * n, "w": 7.5, "class": "ab"[n % 2]} for n, name in enumerate("pqr")}
    assert columns(load_table(json.dumps(rows).encode()))["u"] == [0.5, 1.5, 2.5]


def test_half_a_gzip_is_damaged_and_an_empty_zip_is_empty():
    packed = gzip.compress(table(20_000).encode())
    for content, said in ((packed[: len(packed) // 2], "damaged"), (album({}), "empty")):
        with pytest.raises(KNNLabError, match=said):
            load_table(content, limits=HOSTED)


def test_a_workbook_in_an_uncompressed_zip():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_STORED) as archive:
        archive.writestr("book.xlsx", workbook(Data=[["x", "class"], [1.5, "a"], [2.5, "b"]]))
    assert columns(load_table(buffer.getvalue())) == {"x": [1.5, 2.5]}


def test_json_whose_data_is_no_list_gets_a_sentence():
    with pytest.raises(KNNLabError):
        load_table(b'{"columns": ["a"], "data": true}')
