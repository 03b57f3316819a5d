"""The one error and the one warning that the library addresses to its users."""


class InputError(ValueError):
    """Data or options that cannot be used. The message names the column, row or option at fault."""


class InputWarning(UserWarning):
    """Data that was used, but perhaps not as its owner expects."""
