"""Importing this prepares a process for fits. The fork server does so once, and every slot inherits it."""

import signal
from contextlib import suppress

# Ctrl-C reaches the whole process group, but it is for the worker to decide what becomes of a fit.
signal.signal(signal.SIGINT, signal.SIG_IGN)

from ontonet_service.worker.fitter import rehearse  # noqa: E402

# A fault here recurs in the first real fit, which has a job to report it to.
with suppress(Exception):
    rehearse()
