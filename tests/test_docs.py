"""Runs the examples in the README and the docs, on a made-up archive under the names they use."""

import re
import shlex
import shutil
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from reading.samples import docx, paragraph

import topoi
from topoi.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}
BLOCK = re.compile(r"(<!-- not run[^>]*-->\s*)?```(sh|console|python)\n(.*?)```", re.DOTALL)
NEEDS_A_PERSON = re.compile("marked|^topoi demo")
THEMES = (
    "libya benghazi tripoli qumu consulate guards unarmed oil",
    "war tariff treaty no fly zone",
    "hockey goalie orbit launch",
    "sherlock holmes alice",
)


def archive(count, seed):
    random = np.random.default_rng(seed)
    coined = [
        f"{a}{b}{c}"
        for a in "bdfglmnprt"
        for b in ("ak", "om", "ur")
        for c in ("ita", "ox", "um", "olo")
    ]
    themes = [[*theme.split(), *coined[n::4]] for n, theme in enumerate(THEMES)]
    sentences = (random.choice(themes[row % 4], (4, 7)) for row in range(count))
    quoted = " A no fly zone over Libya, and its oil."
    cited = sorted({*re.findall(r"C\d{8}", "".join(PAGES.values()))}) if seed == 0 else []
    return pl.DataFrame(
        {
            "id": [*cited, *(f"{seed}-{row}" for row in range(count))][:count],
            "body": [
                ". ".join(map(" ".join, each)).capitalize() + quoted * (row == 151)
                for row, each in enumerate(sentences)
            ],
            "date": [date(2010, 1, 1) + timedelta(6 * row) for row in range(count)],
            "sender": random.choice(["Blumenthal", "Press office"], count),
            "party": [("Whig", "Federalist")[row % 2] for row in range(count)],
            "president": [f"number {row % 10}" for row in range(count)],
            "department": "State",
            "label": [row % 4 for row in range(count)],
        }
    )


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("docs"), archive(200, 0)
    for name in ("posts", "emails", "speeches", "documents", "kept"):
        table.write_csv(folder / f"{name}.csv")
    for name in ("new", "new-posts"):
        archive(20, 1).write_csv(folder / f"{name}.csv")
    for name in ("clinton-emails", "newsgroups"):
        table.write_ndjson(folder / f"{name}.jsonl.gz", compression="gzip")
    for name in ("books", "emails", "my-folder"):
        (folder / name).mkdir()
        for row, text in enumerate(table["body"][:24]):
            (folder / name / f"{row}.txt").write_text(text, "utf-8")
    (folder / "alice.txt").write_text(table["body"][3], "utf-8")
    (folder / "memo.docx").write_bytes(docx(paragraph(table["body"][0])))
    for name in ("names", "topic-names"):
        (folder / f"{name}.csv").write_text("topic,label\n0,First\n", "utf-8")
    model = topoi.fit(table, 30)
    topoi.save(model, folder / "m.topoi")
    for name in ("model", "emails", "posts", "sotu"):
        shutil.copy(folder / "m.topoi", folder / f"{name}.topoi")
    topoi.export(model, "mallet-state", folder / "state.gz")
    np.save(folder / "topics.npy", model.topic_word)
    (folder / "vocabulary.txt").write_text("\n".join(model.words), "utf-8")
    (folder / "weights.txt").write_text("0\tlibya\t3.0\n1\twar\t2.0\n", "utf-8")
    return folder


@pytest.mark.parametrize(
    "page", [page for page, text in sorted(PAGES.items()) if BLOCK.search(text)]
)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
    monkeypatch.setattr("topoi.exploring.show_page", lambda path: None)
    # A page may show a file's content, after its name.
    for name, content in re.findall(
        r"`([\w-]+\.csv)`[^`]*```(?:csv|text)?\n(.*?)```", PAGES[page], re.DOTALL
    ):
        if not Path(name).exists():
            Path(name).write_text(content, "utf-8")
    names = {"topoi": topoi, "model": topoi.load("m.topoi")}
    for skipped, language, block in BLOCK.findall(PAGES[page]):
        lines = [line.removeprefix("$ ") for line in block.replace("\\\n", " ").splitlines()]
        lines = [] if skipped else [line for line in lines if not NEEDS_A_PERSON.search(line)]
        if language == "python":
            exec("\n".join(lines), names)
            continue
        for line in (line for line in lines if line.startswith("topoi ")):
            arguments = shlex.split(
                line.partition(" > ")[0].replace("1000000", "10"), comments=True
            )
            result = CliRunner().invoke(main, arguments[1:], catch_exceptions=False)
            assert result.exit_code == 0, (line, result.stderr)


def test_the_reference_names_every_command_and_function():
    reference = PAGES["reference.md"]
    assert [name for name in main.commands if f"`topoi {name}" not in reference] == []
    assert [
        name for name in topoi.__all__ if not re.search(rf"`(topoi\.)?{name}\b", reference)
    ] == []


def test_links_between_pages_lead_somewhere():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert ((ROOT if page == "README.md" else ROOT / "docs") / target).exists(), (
                page,
                target,
            )
