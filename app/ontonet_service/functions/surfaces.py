"""One node's values over a plane of two inputs, from the formula that training and prediction use."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from ontonet.errors import InputError
from ontonet.transfer import Parameter, Role, TransferFunction, find_function

EXTENT = 3.0  # scaled inputs seldom lie further from 0
# For each role: the range on offer, and a telling value for the first input and for the second.
RANGES = {
    Role.DIRECTION: (-3.0, 3.0, (1.0, 0.6)),
    Role.OFFSET: (-3.0, 3.0, (0.0, 0.0)),
    Role.CENTRE: (-2.5, 2.5, (0.0, 0.0)),
    Role.SCALE: (0.05, 3.0, (0.55, 1.0)),
    Role.THRESHOLD: (-2.5, 2.5, (0.0, 0.0)),
    Role.SLOPE: (-12.0, 12.0, (4.0, 4.0)),
    Role.REACH: (0.0, 3.0, (1.8, 1.1)),
    Role.BEND: (-2.0, 2.0, (-0.7, -0.3)),
}
# A function of edges lists an input once for each edge: (input, threshold, slope).
BOX = ((0, -1.6, 8.0), (0, 1.4, -2.0), (1, -1.1, 3.0), (1, 1.3, -8.0))

router = APIRouter(prefix="/functions", tags=["functions"])


class Slider(BaseModel):
    name: str
    input: int | None = Field(description="0 or 1; null for a parameter of the whole node.")
    value: float
    low: float
    high: float


class Surface(BaseModel):
    parameters: list[Slider]
    extent: float = Field(description="Both inputs run from minus this to this, in even steps.")
    values: list[list[float]] = Field(description="A row for each step of the second input.")


@router.get("/{name}/surface")
def get_surface(
    name: Annotated[str, Path(openapi_examples={"a soft box": {"value": "bicentral"}})],
    size: Annotated[int, Query(ge=2, le=200, description="Steps along each input.")] = 41,
    value: Annotated[tuple[float, ...], Query(description="Once for each of `parameters`, in order.")] = (),
) -> Surface:
    """The values of one node with two inputs, for drawing its contours."""
    function = find_function(name)
    terms, settings = list(_terms(function)), [_slider(each, None) for each in function.per_node]
    sliders = [slider for term in (*terms, settings) for slider in term]
    if value:
        _move(sliders, value)
    plane = np.meshgrid(*[np.linspace(-EXTENT, EXTENT, size)] * 2)
    values = function.value(
        [plane[term[0].input or 0] for term in terms],
        [[slider.value for slider in term] for term in terms],
        [slider.value for slider in settings],
    )
    return Surface(parameters=sliders, extent=EXTENT, values=np.round(values, 4).tolist())


def _terms(function: TransferFunction) -> Iterator[list[Slider]]:
    if function.activation.name == "edges":
        for input, *values in BOX:
            yield [_slider(p, input, value) for p, value in zip(function.per_input, values, strict=True)]
    else:
        for input in (0, 1):
            yield [_slider(parameter, input) for parameter in function.per_input]


def _slider(parameter: Parameter, input: int | None, value: float | None = None) -> Slider:
    start = parameter.start
    low, high, telling = RANGES.get(parameter.role, (start - 3, start + 3, (start, start)))
    return Slider(
        name=parameter.name,
        input=input,
        value=start or telling[input or 0] if value is None else value,
        low=max(low, parameter.low),
        high=min(high, parameter.high),
    )


def _move(sliders: list[Slider], values: Sequence[float]) -> None:
    if len(values) != len(sliders):
        raise InputError(f"value: the function has {len(sliders)} parameters, but {len(values)} were given.")
    for slider, value in zip(sliders, values, strict=True):
        if not slider.low <= value <= slider.high:
            raise InputError(f"value: {slider.name} runs from {slider.low} to {slider.high}, not to {value}.")
        slider.value = value
