import io

import numpy as np
import polars as pl
import pytest
from mailroom import archive, run, topic_of

import topoi
from topoi.analysis.selecting import review_estimate, review_sample
from topoi.analysis.selecting.estimating import Side, estimates


def kept(**rule):
    return set(topoi.select(archive(), **rule)["id"])


def marked(yes="yes", no="no", size=60):
    """A sample of the cut on ships, in which desks 0 to 2 are relevant."""
    sample = review_sample(archive(), size, keep=topic_of("mast"))
    return sample.with_columns(
        relevant=pl.when(pl.col("desk") < 3).then(pl.lit(yes)).otherwise(pl.lit(no))
    )


def estimate(sheet):
    return review_estimate(archive(), sheet, keep=topic_of("mast"))


def test_a_cut_is_its_thresholds_and_its_query():
    model, ships = archive(), topic_of("mast")
    ids, shares = model.corpus.table["id"], model.doc_topic[:, ships]
    above = set(ids.filter((shares >= 0.6) & ~model.corpus.empty))
    holding = set(ids.filter(model.corpus.texts.take(slice(None)).str.contains("bamta")))
    assert kept(keep=ships, threshold=0.6) == kept(keep={ships: 0.6}) == above
    assert kept(keep={ships: 0.6}, query="bamta") == above | holding
    assert kept(keep={ships: 0.6}, query="bamta", both=True) == above & holding
    assert kept(discard={ships: 0.6}) == set(ids) - above
    assert kept(query="bamta", discard={ships: 0.6}) == holding - above


def test_no_duplicate_or_empty_document_is_lost_in_silence(caplog):
    listed = topoi.select(archive(), query="manifest")
    assert listed["id", "duplicate_of"].rows()[:2] == [("report", None), ("copy", "report")]
    assert "were not kept: 2" in caplog.text
    folded = topoi.select(archive(), query="manifest", distinct=True)
    assert folded["id", "copies"].rows() == [("report", ["copy"]), ("forward", [])]
    assert {"blank", "bare"} <= kept(keep=0, keep_empty=True)
    assert not {"blank", "bare"} & kept(keep=0, threshold=0)
    everything = topoi.select(archive(), keep=0, everything=True)
    assert sorted(everything["id"]) == sorted(archive().corpus.table["id"])
    assert everything.filter(id="blank")["kept", "reason"].row(0) == (False, "empty")


def test_the_sample_is_seeded_balanced_and_blind():
    rule = {"keep": topic_of("mast")}
    sample = review_sample(archive(), 40, **rule)
    assert sample.equals(review_sample(archive(), 40, **rule))
    assert not sample.equals(review_sample(archive(), 40, seed=1, **rule))
    assert set(sample["id"]) < set(review_sample(archive(), 80, **rule)["id"])
    sides = sample["id"].is_in(kept(**rule))
    assert sides.sum() == 20
    assert 4 < sides[:20].sum() < 16
    assert sample.columns == ["id", "relevant", "text", "ticket", "date", "sender", "desk"]


def test_a_census_gives_the_truth_exactly():
    table, inside = estimate(marked(size=999)), len(kept(keep=topic_of("mast")))
    assert table["estimate"].to_list() == pytest.approx([1 / 3, 20 / inside, 20, 40])
    assert np.allclose(table["low"], table["high"])


@pytest.mark.parametrize(
    ("yes", "no"),
    [(" Y", "n."), (1, 0), (1.0, 0.0), (True, False), ("Responsive", "Non-responsive"),
     ("relevant", "NOT relevant"), ("x", "'-"), ("Sí", "no"), ("✔️", "✗"), ("WAHR", "FALSCH")],
)  # fmt: skip
def test_marks_as_people_type_them(yes, no):
    assert estimate(marked(yes, no)).equals(estimate(marked()))


def test_sheets_as_people_save_them(tmp_path):
    sheet, path = marked(size=999), tmp_path / "marked.csv"
    expected = estimate(sheet)
    mangled = sheet.with_columns(pl.col("id").str.strip_chars_start("0")).reverse()
    text = mangled.rename(str.upper).write_csv(separator=";")
    path.write_text(f"Review of May;;;;;;\n{text};;;;;;\n", "utf-16")
    assert estimate(path).equals(expected)
    sheet.select(pl.col("id").str.replace("^=", "'="), verdict="relevant").write_csv(path)
    assert estimate(path).equals(expected)
    sheet.with_columns(mine="relevant", relevant=None).write_excel(tmp_path / "marked.xlsx")
    assert estimate(tmp_path / "marked.xlsx").equals(expected)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (lambda: marked("x", None), "unread or not relevant"),
        (lambda: marked("yes", "x"), "may mean yes or no"),
        (lambda: marked("yes", "hmm"), "'hmm'"),
        (lambda: marked(None, None), "No row is marked"),
        (lambda: pl.concat([marked(), marked("no", "yes")]), "both yes and no"),
        (lambda: marked().filter(sender="ships"), "that the cut left"),
        (lambda: marked().select(pl.col("id") + "z", "relevant"), "no document"),
        (lambda: marked().select("relevant"), "no document"),
    ],
)
def test_doubtful_sheets_are_refused(sheet, cause):
    with pytest.raises(topoi.TopoiError, match=cause):
        estimate(sheet())


def test_a_sample_of_another_cut_is_refused():
    with pytest.raises(topoi.TopoiError, match="another cut"):
        review_estimate(archive(), marked(), keep=topic_of("mango"))


@pytest.mark.parametrize(
    ("sizes", "relevant", "sample"),
    [((300, 8000), (240, 20), 100), ((2000, 5000), (900, 400), 100), ((50, 900), (48, 25), 20)],
)
def test_intervals_cover(sizes, relevant, sample):
    random, covered = np.random.default_rng(0), []
    truth = np.array([relevant[0] / sum(relevant), relevant[0] / sizes[0], *relevant])
    for _ in range(150):
        found = random.hypergeometric(relevant, np.subtract(sizes, relevant), sample)
        table = estimates(*map(Side, sizes, [sample] * 2, found), draws=2000)
        covered.append((table["low"].to_numpy() <= truth) & (truth <= table["high"].to_numpy()))
    assert np.mean(covered, axis=0).min() >= 0.93


@pytest.mark.parametrize("name", ["sample.csv", "sample.xlsx"])
def test_a_review_from_the_command_line(tmp_path, name):
    cut, path = ["--keep", f"{topic_of('mast')}:0.5"], tmp_path / name
    run(tmp_path, "select", *cut, "--sample", 999, "-o", path)
    assert "may hold marks" in run(tmp_path, "select", *cut, "--sample", 9, "-o", path).stderr
    sheet = pl.read_csv(path, infer_schema=False) if name.endswith("csv") else pl.read_excel(path)
    assert sheet["id"].str.ends_with("=007").any()
    sheet.with_columns(relevant=pl.col("sender") == "ships").write_csv(tmp_path / "done.csv")
    result = run(tmp_path, "select", *cut, "--marked", tmp_path / "done.csv", "--format", "csv")
    assert pl.read_csv(io.StringIO(result.stdout)).row(0) == ("recall", 1, 1, 1)
    run(tmp_path, "select", "--query", "zbigniew", "-o", tmp_path / "ids.txt")
    assert (tmp_path / "ids.txt").read_text() == "rare\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--keep", 3], "no topic 3"),
        (["--keep", 0, "--discard", 0], "both kept and discarded"),
        (["--keep", "0:20"], "from 0 to 1"),
        (["--keep", 0, "--both"], "--query"),
        (["--keep", 0, "--sample", 10, "--top", 3], "only one of"),
        (["--keep", 0, "-o", "list.doc"], ".xlsx"),
    ],
)
def test_mistakes_name_their_cause(tmp_path, arguments, cause):
    result = run(tmp_path, "select", *arguments)
    assert result.exit_code
    assert cause in result.stderr
