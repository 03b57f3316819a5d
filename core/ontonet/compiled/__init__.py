"""The fast path: each transfer function's formula, compiled by numba into a vectorised kernel."""
