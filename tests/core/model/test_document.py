import json
import random

import numpy as np
import pytest

from ontonet import InputError, Model
from tests.core.samples import classes, fit, numbers


@pytest.fixture(scope="module", params=["classes", "numbers"])
def text(request):
    if request.param == "classes":
        return fit(classes(), threshold_metric="f1", class_weight="balanced", test_share=0.2).to_json()
    return fit(numbers(), loss="quantile", quantile=0.8).to_json()


def test_a_file_survives_a_round_trip_unchanged(text):
    assert Model.from_json(text).to_json() == text


@pytest.mark.parametrize("junk", [b"", b"\x80\x04pickle", b"[]", b"{}", b"[" * 100_000, b'{"format": NaN}'])
def test_anything_else_is_not_a_model_file(junk):
    with pytest.raises(InputError, match="not a model file"):
        Model.from_json(junk)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"version": 2}, "version 2"),
        ({"labels": ["a", "b", "c"]}, "damaged"),
        ({"labels": ["a", "a"]}, "labels"),
        ({"threshold": 1.5}, "threshold"),
        ({"columns": ["a"]}, "column"),
        ({"options": {"class_weight": 3}}, "class_weight"),
        ({"__reduce__": "os.system"}, "__reduce__"),
    ],
)
def test_parts_that_do_not_fit_are_named(text, change, named):
    with pytest.raises(InputError, match=named):
        Model.from_json(json.dumps(json.loads(text) | change))


def places(document):
    for key, value in document.items() if isinstance(document, dict) else list(enumerate(document))[:2]:
        yield document, key
        if isinstance(value, dict | list):
            yield from places(value)


def test_a_damaged_file_is_refused_or_still_gives_finite_answers(text):
    generator, rows, n_refused = random.Random(0), numbers(5), 0
    for _ in range(200):
        document = json.loads(text)
        parent, key = generator.choice(list(places(document)))
        parent[key] = generator.choice([None, -1, 0, 10**30, 1e308, "x", [], {}, [[1]], True])
        try:
            model = Model.from_json(json.dumps(document))
            answer = model.answer(rows, None if model.labels else 0.8)
        except InputError:
            n_refused += 1
            continue
        assert np.isfinite(answer.probabilities if model.labels else [answer.lower, answer.upper]).all()
        json.dumps(model.summary(), allow_nan=False)
    assert n_refused > 70
