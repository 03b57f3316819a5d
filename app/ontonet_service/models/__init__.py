"""Fitted models: storing, predicting, explaining and exporting."""
