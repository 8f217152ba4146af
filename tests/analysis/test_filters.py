from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest

from topoi import Corpus, TopoiError
from topoi.analysis.filters import passing

TABLE = pl.DataFrame(
    {
        "id": list("abcde"),
        "Sent On": [date(2012, 8, 31), date(2012, 9, 1), date(2012, 9, 30), date(2013, 1, 1), None],
        "from": ["Ann <ann@x.org>", "ann  <ann@x.org >", "Bo", None, "a..b"],
        "pages": [1, 2, 10, None, 30],
        "hot": [True, False, None, True, False],
        "tags": [["x", "y"], ["y"], [], None, ["xy"]],
        "filed": ["3 May 2001", "4 June 2001", "", "1 May 2002", "soon"],
    }
)
CORPUS = replace(Corpus.from_tokens([["w"]] * 5), table=TABLE, date_column="Sent On")


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"where": "from=BO"}, "c"),
        ({"where": "FROM = ann <ann@x.org>"}, "ab"),
        ({"where": ["from~ann", "from=bo"]}, "abc"),
        ({"where": ["from~ann", "pages>1"]}, "b"),
        ({"where": "from!=bo"}, "abde"),
        ({"where": "from="}, "d"),
        ({"where": "from=a..b"}, "e"),
        ({"where": "pages=2..10"}, "bc"),
        ({"where": "pages=10.."}, "ce"),
        ({"where": "pages<2.5"}, "ab"),
        ({"where": "sent_on=2012-09"}, "bc"),
        ({"where": "sent on<=Sep 2012"}, "abc"),
        ({"where": "sent on>2012"}, "d"),
        ({"where": "sent on=Q3 2012"}, "abc"),
        ({"where": "filed=2001..2001-05"}, "a"),
        ({"where": "hot=yes"}, "ad"),
        ({"where": "tags=x"}, "a"),
        ({"where": {"pages": [1, 30], "hot": False}}, "e"),
        ({"where": pl.col("pages") > 2}, "ce"),
        ({"after": "1 September 2012", "before": 2013}, "bc"),
        ({"before": date(2012, 9, 1)}, "a"),
    ],
)
def test_filters(filters, ids):
    assert "".join(np.array(list("abcde"))[passing(CORPUS, **filters)]) == ids


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"where": "author=x"}, "no column 'author'.*pages"),
        ({"where": "pages"}, "COLUMN=VALUE"),
        ({"where": "pages>many"}, "holds numbers"),
        ({"where": "from>b"}, "no ranges"),
        ({"after": "soon"}, "Cannot read the date"),
        ({"after": "01/02/2012"}, "day or the month first"),
        ({"where": pl.col("author") == 1}, "author"),
    ],
)
def test_mistakes_name_their_cause(filters, cause):
    with pytest.raises(TopoiError, match=cause):
        passing(CORPUS, **filters)


def test_undated_documents_and_unknown_values_are_reported(caplog):
    passing(CORPUS, "from=cy", after=2000)
    assert "fail the filter" not in caplog.text
    passing(CORPUS, "pages>5", after=2000)
    assert "'Sent On' fail the filter: 1" in caplog.text
    assert "No document has from=cy" in caplog.text
