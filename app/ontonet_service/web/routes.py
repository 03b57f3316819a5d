"""Serves the app's files. They are the same on every installation, and hold no data."""

from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from ontonet_service.web.bundle import STATIC, script

HEADERS = {
    # Trusted types with no policy: the browser refuses to turn any string into markup or code.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cache-Control": "no-cache",  # or an upgrade would mix old files with new
    "Referrer-Policy": "same-origin",
}


class AppFiles(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(HEADERS)
        return response


def add_web_app(app: FastAPI) -> None:
    app.add_api_route("/", web_app, methods=["GET", "HEAD"], include_in_schema=False)
    app.add_api_route("/static/web/app.js", app_script, include_in_schema=False)
    app.mount("/static/web", AppFiles(directory=STATIC))


async def web_app() -> Response:
    return FileResponse(STATIC / "index.html", headers=HEADERS)


def app_script() -> Response:
    """Joined on each request, so an edited module needs no build and no restart."""
    return Response(script("main.js"), media_type="text/javascript", headers=HEADERS)
