"""One module for each export format, with a function `write(model)`."""
