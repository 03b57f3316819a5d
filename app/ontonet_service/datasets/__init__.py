"""Uploaded tables, kept in the database as Parquet."""
