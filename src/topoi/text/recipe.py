"""How text becomes terms: the settings, and all that was learnt from the training documents."""

from dataclasses import dataclass, fields, replace
from typing import Any, get_args, get_origin

from topoi.errors import TopoiError


@dataclass(frozen=True, repr=False)
class Recipe:
    """With a recipe, a document's terms depend on its own text and nothing else.

    Recurring text is held as words with spaces between, each with the CRC-32 of the one document
    that keeps its copy, or -1 if none does.
    """

    given: bool = False  # the words came as tokens or counts, and are matched as they are
    languages: tuple[str, ...] = ("en",)  # ISO 639-1 codes, commonest first
    stop_words: tuple[tuple[str, ...], ...] = ((),)  # one list for each language
    own_stop_words: tuple[str, ...] = ()  # the user's, for every language
    segment: bool = False  # whether words are found in scripts without spaces
    stem: bool = False
    split_above: int = 0  # a document of more words is cut into passages; 0 for never
    passage_words: int = 0
    clean: bool = False  # whether headers, quotes, markup and addresses are suppressed
    recurring_lines: tuple[tuple[str, int], ...] = ()
    recurring_shingles: tuple[tuple[str, int], ...] = ()
    phrases: tuple[tuple[str, str], ...] = ()  # pairs of terms, strongest first
    common_terms: tuple[str, ...] = ()  # pruned for saying too little, not for being rare

    def as_json(self) -> dict[str, Any]:
        """Plain lists, strings and numbers."""
        return {field.name: _listed(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_json(cls, stored: Any) -> "Recipe":
        """The inverse of `as_json`. Anything else is refused."""
        kinds = {field.name: field.type for field in fields(cls)}
        if not isinstance(stored, dict) or not stored.keys() <= kinds.keys():
            raise _damaged("settings")
        recipe = cls(**{name: _checked(value, kinds[name], name) for name, value in stored.items()})
        if len(recipe.languages) != len(recipe.stop_words):
            raise _damaged("stop_words")
        if recipe.split_above and not 1 < recipe.passage_words <= recipe.split_above:
            raise _damaged("passage_words")
        return recipe

    def for_sharing(self) -> "Recipe":
        """The recipe without the recurring text, which is quoted from the documents."""
        return replace(self, recurring_lines=(), recurring_shingles=())

    def __repr__(self) -> str:
        if self.given:
            return "<Recipe: words taken as given>"
        return f"<Recipe: {'+'.join(self.languages) or 'no language'}, {len(self.phrases)} phrases>"


def _listed(value: Any) -> Any:
    return [_listed(item) for item in value] if isinstance(value, tuple) else value


def _checked(value: Any, kind: Any, name: str) -> Any:
    if type(value) is kind and (kind is not int or -1 <= value < 2**32):
        return value
    if get_origin(kind) is tuple and isinstance(value, list):
        kinds = get_args(kind)
        if kinds[-1] is Ellipsis:
            kinds = kinds[:1] * len(value)
        if len(kinds) == len(value):
            return tuple(_checked(*pair, name) for pair in zip(value, kinds, strict=True))
    raise _damaged(name)


def _damaged(name: str) -> TopoiError:
    return TopoiError(f"The model's text recipe has invalid {name}. Fit the model again.")
