import json

import polars as pl

from topoi.cli.output import show


def test_bytes_at_any_depth_are_printed_in_hexadecimal(capsys):
    table = pl.DataFrame({"^a$": [b"\xff"], "b": [[b"\xfe"]], "c": [{"n": 1, "d": b"\xfd"}]})
    show(table, "json")
    assert json.loads(capsys.readouterr().out) == [
        {"^a$": "ff", "b": ["fe"], "c": {"n": 1, "d": "fd"}}
    ]
    show(table, "csv")
    assert capsys.readouterr().out.splitlines()[1] == 'ff,fe,"{""n"":1,""d"":""fd""}"'
