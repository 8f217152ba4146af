"""Letters that are written as HTML entities, as in "Fl&uuml;chtling"."""

import re
from functools import lru_cache
from html import unescape

import numpy as np

# Invisible marks of two and three bytes. They belong to a token, and are dropped from its spelling.
PADDING = "\u034f", "\ufe0f"
_ENTITY = re.compile(rb"&(?:[A-Za-z]{3,8}|#[0-9]{2,6}|#[xX][0-9A-Fa-f]{2,5});")


def with_letters(joined: bytes) -> bytes:
    """The same number of bytes, with each such entity as its letter and some padding."""
    data = np.frombuffer(joined, np.uint8)
    at = np.flatnonzero(data[:-1] == ord("&"))
    matches = (_ENTITY.match(joined, place) for place in at[data[at + 1] > ord(" ")].tolist())
    changes = [(found.span(), new) for found in matches if found and (new := _letter(found[0]))]
    if not changes:
        return joined
    changed = bytearray(joined)
    for (start, end), new in changes:
        changed[start:end] = new
    return bytes(changed)


@lru_cache(4096)
def _letter(entity: bytes) -> bytes | None:
    letter = unescape(entity.decode())
    spare = len(entity) - len(letter.encode())
    if not letter.isalpha() or len(letter) > 1 or spare < 2:
        return None
    return (letter + PADDING[1] * (spare % 2) + PADDING[0] * (spare // 2 - spare % 2)).encode()
