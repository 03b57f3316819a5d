"""Names with versions, so that callers keep one address while the model behind it changes."""
