"""Public data sets that come with scikit-learn. Every service has them, under fixed ids, and stores none."""

from dataclasses import dataclass
from functools import cache

from ontonet.tables import Table


@dataclass(frozen=True)
class Example:
    id: str
    target: str
    title: str
    credit: str


EXAMPLES = {
    example.id: example
    for example in (
        Example("iris", "species", "Iris species, from four measurements of a flower", "R. A. Fisher"),
        Example("wine", "cultivar", "Wine cultivars, from a chemical analysis", "M. Forina and others"),
        Example(
            "breast_cancer",
            "diagnosis",
            "Breast cancer diagnosis, from the shapes of cell nuclei",
            "W. H. Wolberg, W. N. Street and O. L. Mangasarian",
        ),
        Example(
            "diabetes",
            "progression",
            "The progression of diabetes after one year",
            "B. Efron, T. Hastie, I. Johnstone and R. Tibshirani",
        ),
        Example("digits", "digit", "Handwritten digits, from 8 by 8 pixels", "E. Alpaydin and C. Kaynak"),
    )
}


@cache
def example_table(id: str) -> Table:
    from sklearn import datasets

    data = datasets.load_diabetes(scaled=False) if id == "diabetes" else getattr(datasets, f"load_{id}")()
    target = data.target_names[data.target] if "target_names" in data else data.target
    names = [str(name).removesuffix(" (cm)").replace(" ", "_") for name in data.feature_names]
    return Table.from_frame(data.data, names).with_column(EXAMPLES[id].target, target)
