from typing import Annotated

from fastapi import Depends, Path

from ontonet_service.models.serving import ServedModel, find_model
from ontonet_service.service import CurrentService

Address = Annotated[
    str,
    Path(
        description="A model's id, `NAME`, `NAME@VERSION`, or `latest` for the newest model.",
        openapi_examples={"the newest model": {"value": "latest"}},
    ),
]


def addressed_model(id: Address, service: CurrentService) -> ServedModel:
    return find_model(service.database, id)


AddressedModel = Annotated[ServedModel, Depends(addressed_model)]
