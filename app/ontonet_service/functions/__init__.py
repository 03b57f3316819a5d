"""The catalogue of transfer functions."""
