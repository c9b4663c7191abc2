"""From a command line and a data file to a game."""

from collections.abc import Iterable
from dataclasses import replace

from adversary.data.datasets import Dataset
from adversary.recipes import Recipe
from learners.errors import InvalidInput
from learners.parsing import parse_formula
from learners.rounds import Move


def recipe_on(recipe: Recipe, data: Dataset, rows: Iterable[Move], repeat: bool = False) -> Recipe:
    """`n` and the attributes come from the data."""
    if (
        recipe.examples is not None
        or recipe.universe is not None
        or recipe.fpl
        or recipe.fnl
        or "n" in recipe.parameters
    ):
        raise InvalidInput(
            "the data sets n, the examples and their labels. Drop n=, --universe, --examples, --fpl and --fnl."
        )
    recipe = replace(recipe, rows=tuple(rows), repeat=repeat)
    if recipe.fixed_space:
        return replace(recipe, attributes=data.all_attributes())
    return replace(recipe, parameters={**recipe.parameters, "n": str(data.largest)}, universe="infinite")


def with_checked_target(recipe: Recipe, data: Dataset) -> tuple[Recipe, list[str]]:
    """The recipe without its target if that does not fit the data, and a note that says so."""
    if recipe.target is not None:
        target = parse_formula(recipe.target)
        line = next((line for line, (x, label) in data.rows() if target(x) != label), None)
        if line is not None:
            return replace(recipe, target=None), [
                f"The target disagrees with the label on line {line}, so it is not used."
            ]
    return recipe, []
