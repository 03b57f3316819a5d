"""Judging networks: targets, splits, metrics, leaks and comparisons."""
