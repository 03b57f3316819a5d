"""Completes FastAPI's OpenAPI document with what the middleware adds to every call."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from ontonet_service.http.problems import MEDIA_TYPE, Problem

REFERENCE = "#/components/schemas/{model}"


def schema_of(model: type[BaseModel]) -> dict[str, str]:
    """A reference to a model that is handed to `complete_openapi`."""
    return {"$ref": REFERENCE.format(model=model.__name__)}


PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is refused", "content": {MEDIA_TYPE: {"schema": schema_of(Problem)}}},
    "5XX": {
        "description": "The service cannot answer",
        "content": {MEDIA_TYPE: {"schema": schema_of(Problem)}},
    },
}


def complete_openapi(app: FastAPI, *unlisted: type[BaseModel]) -> None:
    """`unlisted` are the bodies that routes parse themselves, which FastAPI cannot see."""
    generate = app.openapi
    models: list[type[BaseModel]] = [Problem, *unlisted]

    def openapi() -> dict[str, Any]:
        document = generate()
        _, definitions = models_json_schema(
            [(model, "validation") for model in models], ref_template=REFERENCE
        )
        components = document.setdefault("components", {})
        components.setdefault("schemas", {}).update(definitions["$defs"])
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}, {}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]
