import json

import pytest

from topoi.errors import TopoiError
from topoi.text.recipe import Recipe

RECIPE = Recipe(
    stop_words=(("the",),),
    recurring_lines=(("secret footer", -1),),
    recurring_shingles=(("a secret of just six words", 7),),
    phrases=(("white", "hous"),),
)


def test_json_round_trip():
    assert Recipe.from_json(json.loads(json.dumps(RECIPE.as_json()))) == RECIPE


def test_a_shared_recipe_quotes_nothing():
    shared = RECIPE.for_sharing()
    assert "secret" not in json.dumps(shared.as_json())
    assert shared.phrases == RECIPE.phrases


@pytest.mark.parametrize(
    "stored",
    [
        [],
        {"novel": 1},
        {"stem": "yes"},
        {"phrases": [["one"]]},
        {"languages": ["en", "de"]},
        {"split_above": 10},
        {"recurring_lines": [["text", 10**30]]},
    ],
)
def test_a_damaged_recipe_is_refused(stored):
    with pytest.raises(TopoiError, match="recipe"):
        Recipe.from_json(stored)
