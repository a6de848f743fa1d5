import pytest

from knn_core import KNNLabError, evaluate
from tests.support.files import (
    columns,
    read,
    table,
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"x,y,c\n", "header but no rows"),
        (b"x,y,c\n1,2,a\n", "only one row"),
        (b"x,y,c\n1,2,a\n3,4,a\n1,4,a\n", "only one class"),
        (b"1.5,2.5,0\n3.5,4.5,0\n", "Which column should be predicted"),
        (b"x\n1\n2\n", "only one column"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "picture"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"x,y,c\n1,2,a\n3,4,b\n5,6,7,a\n1,1,b\n", "Row 4 has 4 cells"),
        (b'x,y,c\n1,2,a\n3,4,"b\n5,6,a\n1,1,b\n2,2,a\n', "Row 3 opens a quote"),
    ],
)
def test_bad_files_get_one_sentence(content, cause):
    with pytest.raises(KNNLabError, match=cause) as caught:
        evaluate(content)
    assert "\n" not in str(caught.value)


def test_overrides():
    text = table(Id=lambda i: i, grade=lambda i: i % 4)
    data = read(text, features=["id", "grade"], categorical=["grade"])
    assert [(f.name, f.categories) for f in data.features] == [("Id", None), ("grade", ("0", "1", "2", "3"))]
    assert read(text, label="grade").classes == ("0", "1", "2", "3")
    assert len(read("x,y,c\n1.5,2,a\n2.5,3,a\n7.5,8,b\n8.5,9,b\n", header=False, label="column_3")) == 5
    assert columns(read("x:c\n1.5:a\n2:b", separator=":")) == {"x": [1.5, 2]}
    assert columns(read("x,c\n1,a\nlots,b\nfew,a", numeric=["x"])) == {"x": [1, None, None]}
    with pytest.raises(KNNLabError, match="no column “z”"):
        read(text, label="z")
