"""Carries out queued runs in child processes, alone (`ontonet worker`) or inside the server."""
