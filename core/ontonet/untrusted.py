"""Reading the parts of a stored file, which may be damaged or come from anyone."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ontonet.errors import InputError

Schema = TypeVar("Schema", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def validated(schema: type[Schema], document: Any, whose: str) -> Schema:
    """Raises an InputError that says where `whose` document first goes wrong."""
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its top"
        raise InputError(f"{whose} is damaged at {place:.200}: {first['msg']}.") from None
