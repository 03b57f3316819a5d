"""Who may call: host and origin checks, keys, and browser sign-in."""
