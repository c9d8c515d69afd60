"""One run at a time in a folder."""

import fcntl
import os
from pathlib import Path

from latrecon.base.errors import LatreconError

LOCK = Path(".snakemake/latrecon.lock")


def lock_folder() -> None:
    """Held until the process ends. Snakemake's own lock would outlive a killed run."""
    LOCK.parent.mkdir(exist_ok=True)
    try:
        fcntl.flock(os.open(LOCK, os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise LatreconError("another run is using this folder; wait for it or stop it") from None
    except OSError:
        # Some cluster file systems have no locks.
        return
