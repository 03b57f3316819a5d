"""A container's health check: `python -m ontonet_service.worker.health` fails unless a worker on this host
has a fresh heartbeat."""

import socket
import sys

from ontonet_service.database import Database
from ontonet_service.settings import Settings
from ontonet_service.worker.records import live_workers

if __name__ == "__main__":
    with Database(Settings().database_url).transaction() as session:
        if socket.gethostname() not in {worker.host for worker in live_workers(session)}:
            sys.exit("No worker on this host is ready.")
