"""A model shown to people: in words for a terminal, and as a summary and plots for a notebook."""
