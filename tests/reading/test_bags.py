import polars as pl
import pytest
from reading.samples import texts

from topoi import TopoiError, read
from topoi.reading.sources import collect

COUNTS = [[1, 0, 3], [0, 0, 0], [0, 2, 0], [0, 0, 0]]
TRIPLES = "1 3 3\n1 1 1\n3 2 2\n"
FORMS = {
    ("c.dat", "vocab.txt"): "2 2:3 0:1.0\n0\n2 1:1 1:1\n0\n",
    ("c.lda-c", "c.lda-c.vocab"): "2 0:1 2:3\r\n0 \r\n1 1:2\r\n0",
    ("docword.c.txt", "vocab.c.txt"): "4\n3\n3\n" + TRIPLES,
    ("c.mm", "c.vocab"): "%%MatrixMarket matrix coordinate real general\n% a\n4 3 3   \n" + TRIPLES,
}


@pytest.mark.parametrize(("name", "vocabulary"), FORMS)
def test_counted_words(save, tmp_path, name, vocabulary):
    path = save(name, FORMS[name, vocabulary])
    save(vocabulary, "rain\nnull\ncafé\n")
    for source in (path, tmp_path, read(path)):
        found = collect(source)
        assert found.bags.words == ("rain", "null", "café")
        assert found.bags.counts.matrix().toarray().tolist() == COUNTS
        assert found.table["id"].to_list() == ["0", "1", "2", "3"]
    assert texts(collect(read(path).filter(pl.col("id") == "2"))) == ["null null"]


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("ldac", "1 0:1\n2 0:1\n", "line 2"),
        ("ldac", "1 7:1\n", "vocabulary has only 3"),
        ("uci", "4\n3\n4\n" + TRIPLES, "promises 4 entries"),
        ("uci", "1\n3\n1\n1 0 1\n", "word number"),
        ("uci", "1\n3\n1\n1 1 -1\n", "count"),
        ("uci", "999999999999\n3\n1\n1 1 1\n", "no entry"),
        ("mm", "%%MatrixMarket matrix array real general\n1 1\n1\n", "coordinate"),
    ],
)
def test_bad_counts(save, kind, content, message):
    save("vocab.txt", "a\nb\nc\n")
    with pytest.raises(TopoiError, match=message):
        collect(save("c.txt", content), input_format=kind)


def test_lines_mallet_and_meta(save):
    path = save("m.txt", "d1 news rain fell\nd 2\tmy blog\tboats in\n\n")
    assert read(path, input_format="mallet").rows() == [
        ("d1", "rain fell", "news"),
        ("d 2", "boats in", "my blog"),
    ]
    assert read(path, input_format="lines").height == 2
    save("c/c.dat.labels", "x\ny\n")
    assert read(save("c/c.dat", "rain fell\nboats in\n")).rows() == [
        ("0", "rain fell", "x"),
        ("1", "boats in", "y"),
    ]
    assert read(path.parent / "c")["label"].to_list() == ["x", "y"]
    with pytest.raises(TopoiError, match="one label for each"):
        read(save("c/c.dat", "a\nb\nc\n"))
    with pytest.raises(TopoiError, match=r"--input-format.*mallet"):
        read(path, input_format="malet")
