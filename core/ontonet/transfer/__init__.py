"""Transfer functions: an activation followed by an output function, each written once."""

from ontonet.transfer.catalogue import (
    DEFAULT_POOL,
    TransferFunction,
    find_function,
    register_output,
    resolve_pool,
    transfer_functions,
)
from ontonet.transfer.parameters import Parameter, Role

__all__ = [
    "DEFAULT_POOL",
    "Parameter",
    "Role",
    "TransferFunction",
    "find_function",
    "register_output",
    "resolve_pool",
    "transfer_functions",
]
