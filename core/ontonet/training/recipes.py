"""What each effort spends, and how it weighs size against loss."""

from dataclasses import dataclass, replace

from ontonet.training.knobs import T


@dataclass(frozen=True)
class Recipe:
    growth: float  # each round adds this share of the nodes, so that the cost stays near linear in size
    fewest: int  # the nodes that a round adds at least
    care: float  # scales the steps of tuning and the number of candidates
    patience: int  # rounds without progress before growth stops
    thrift: float  # the relative loss worth paying for a network e times smaller
    seats: int = 1
    rivals: bool = True  # a network without boxes races the mixed one
    exact: bool = False  # the data are noiseless: follow every row


def recipe_of(effort: str, validated: bool) -> Recipe:
    recipe = {
        "fast": Recipe(growth=0.8, fewest=3, care=0.5, patience=1, thrift=0.015, rivals=False),
        "balanced": Recipe(
            growth=T.growth,
            fewest=round(T.minadd),
            care=T.care,
            patience=T.patience,
            thrift=T.kappa,
            rivals=bool(T.race), seats=T.seats,
        ),
        "best": Recipe(growth=T.bgrow, fewest=4, care=T.bcare, patience=3, thrift=T.bthrift, seats=T.bseats),
    }[effort]
    return (
        recipe
        if validated
        else replace(recipe, growth=0.15, fewest=1, care=3 * recipe.care, patience=4, exact=True)
    )
