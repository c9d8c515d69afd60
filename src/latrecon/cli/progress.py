"""A sign of life during long work."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

QUIET_SECONDS = 2.0


@contextmanager
def progress(task: str) -> Iterator[None]:
    """Count the seconds on a terminal. A log gets a line whenever their number has doubled."""
    done, start, live = threading.Event(), time.monotonic(), sys.stderr.isatty()

    def report() -> None:
        pause, shown = QUIET_SECONDS, ""
        while not done.wait(pause):
            elapsed = time.monotonic() - start
            shown = f"{task}: working, {elapsed:.0f} s"
            print(shown, end="\r" if live else "\n", file=sys.stderr, flush=True)
            pause = 1.0 if live else elapsed
        if live and shown:
            print(" " * len(shown), end="\r", file=sys.stderr, flush=True)

    thread = threading.Thread(target=report, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
