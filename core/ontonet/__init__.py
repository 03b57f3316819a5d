"""Grow small, accurate, readable neural networks from tables."""
