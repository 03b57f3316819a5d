"""The `ontonet` command and the server, really run."""

import subprocess
import sys
import threading
from contextlib import contextmanager

import uvicorn

from ontonet_service.application import create_app
from ontonet_service.server import listen

COMMAND = [sys.executable, "-m", "ontonet_service"]


def run_command(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=300, **options)


@contextmanager
def served(settings):
    """The address of a server that runs on a thread of this process."""
    server = uvicorn.Server(uvicorn.Config(create_app(settings), log_config=None, ws="none"))
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
