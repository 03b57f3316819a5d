"""The web app, and the model page as a file. The pages are in `static`, and call the public API."""
