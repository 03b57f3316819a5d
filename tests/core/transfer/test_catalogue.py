import pytest

from ontonet.errors import InputError
from ontonet.transfer import find_function, register_output, resolve_pool, transfer_functions
from tests.core.transfer.reference import PAGE, reference


def names(*pool):
    return [function.name for function in resolve_pool(pool)]


def test_a_pool_takes_names_aliases_families_and_pairs_each_once():
    assert names("sigmoid", "logistic", "inner:logistic", "hardlim") == ["logistic", "heaviside"]
    assert names("step", "cone:sine") == ["heaviside", "multistep", "semilinear", "radial_step", "cone:sine"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gausian", "unknown transfer function 'gausian'; choose from gaussian"),
        ("inner:tan", "unknown output function 'tan'.*tanh"),
        ("outer:tanh", "unknown activation 'outer'"),
        ("radius:step", "'radius'.*'step'"),
        ("edges:inside", "'edges'.*'inside'"),
        ("inner:identity", "'inner'.*'identity'"),
    ],
)
def test_a_function_that_cannot_work_is_refused_by_its_parts(name, message):
    with pytest.raises(InputError, match=message):
        find_function(name)


@pytest.mark.parametrize("name", ["tanh", "a:b", "../x", ""])
def test_an_output_needs_a_new_plain_name(name):
    with pytest.raises(InputError, match="cannot name"):
        register_output(name, abs)


def test_entries_tell_their_size_and_reach():
    told = {name: (f.parameter_count, f.local) for name, f in transfer_functions().items()}
    assert told["tanh"] == told["window"] == ("N + 1", False)
    assert told["gaussian"] == ("N + 1", True)
    assert told["bicentral"] == ("3N", True)
    assert told["thin_plate"] == ("N + 1", False)


def test_the_reference_page_is_current():
    assert reference() in PAGE.read_text(encoding="utf-8"), "run `python -m tests.core.transfer.reference`"
