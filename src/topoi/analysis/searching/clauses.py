"""The operators of a query: AND, NOT and a leading minus."""

import re

from topoi.errors import TopoiError

QUOTED = re.compile(r'["“„«]([^"“”„«»]*)["”“»]')
_PIECE = re.compile(rf"-?{QUOTED.pattern}|[()]|[^\s()\"“„«]+|\S")
_MINUS = re.compile(r'-(?:[^\W\d]|["“„«].)')
_NEARNESS = re.compile(r'(?<=\s)(?:(?i:w|near|pre)/\d+|NEAR)(?=\s)|(?<=")~\d+')


def clauses(query: str) -> tuple[list[str], list[str]]:
    """The parts of a query that a document must all match, and those that it must not."""
    if not isinstance(query, str) or not re.search(r"\w", query):
        raise TopoiError("The query has no words. Give at least one, as a string.")
    query = query.encode(errors="replace").decode()
    if nearness := _NEARNESS.search(QUOTED.sub('""', query)):
        raise TopoiError(
            f"A query cannot ask for words near each other, as {nearness[0]!r} does. "
            'Join them with AND, or put a phrase in "double quotes".'
        )
    wanted: list[str] = []
    unwanted: list[str] = []
    start, depth, negated, text = 0, 0, False, ""

    def close(operator: str) -> None:
        if re.search(r"\w", text):
            (unwanted if negated else wanted).append(text.strip())
        elif negated or (wanted and operator != "NOT"):
            raise TopoiError(f"In {query!r}, AND or NOT has no word after it. Add one.")

    for piece in _PIECE.finditer(query):
        word, before = piece[0], query[piece.start() - 1 : piece.start()]
        minus = _MINUS.match(word) and not before.strip()
        depth = max(depth + (word == "(") - (word == ")"), 0)
        if word not in ("AND", "NOT") and not minus:
            continue
        if depth:
            raise TopoiError(
                "AND, NOT and - cannot stand inside brackets. "
                "Write the query as in: (libya OR benghazi) AND attack NOT tripoli"
            )
        text += query[start : piece.start()]
        if minus:
            unwanted.append(word[1:])
        else:
            close(word)
            negated, text = word == "NOT", ""
        start = piece.end()
    text += query[start:]
    close("")
    if not wanted:
        raise TopoiError("The query only leaves documents out. Add a word to look for.")
    return wanted, unwanted
