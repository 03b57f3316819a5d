"""What each effort spends, and how it weighs size against loss."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Recipe:
    growth: float  # each round adds this share of the nodes, so that the cost stays near linear in size
    fewest: int  # the nodes that a round adds at least
    care: float  # scales the steps of tuning and the number of candidates
    patience: int  # rounds without progress before growth stops
    thrift: float  # the relative loss worth paying for a network e times smaller
    seats: int  # in the committee whose mean becomes the final network
    remembers: bool = False  # cones at the rows themselves may join the committee
    exact: bool = False  # the data are noiseless: follow every row


RECIPES = {
    "fast": Recipe(growth=0.8, fewest=3, care=0.25, patience=1, thrift=0.02, seats=3),
    "balanced": Recipe(growth=0.55, fewest=3, care=1.0, patience=2, thrift=0.008, seats=6),
    "best": Recipe(growth=0.5, fewest=4, care=1.3, patience=3, thrift=0.002, seats=10, remembers=True),
}


def recipe_of(effort: str, validated: bool) -> Recipe:
    recipe = RECIPES[effort]
    if validated:
        return recipe
    return replace(
        recipe, growth=0.15, fewest=1, care=3 * recipe.care, patience=4, remembers=False, exact=True
    )
