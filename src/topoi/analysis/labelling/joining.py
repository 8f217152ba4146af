"""How names are put together, for topics and for groups of them."""

from itertools import chain, count

JOINER = " & "


def unseen(name: str, seen: set[str]) -> str:
    """`name`, numbered if it is among those `seen` in any case. It is added to them."""
    numbered = chain([name], (f"{name} ({copy})" for copy in count(2)))
    free = next(each for each in numbered if each.casefold() not in seen)
    seen.add(free.casefold())
    return free
