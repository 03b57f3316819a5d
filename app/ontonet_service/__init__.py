"""The HTTP service, worker, web app, command line and client."""
