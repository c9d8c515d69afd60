"""What Snakemake cannot tell by itself: that a final file is out of date, or a run is alive."""

import fcntl
import os
from pathlib import Path

from latrecon.errors import LatreconError
from latrecon.files import atomic
from latrecon.study.layout import STAMPS
from latrecon.study.task import STATE


def stamp(name: str) -> str:
    """The file in which a rule records the fingerprint of an output that has a fixed path."""
    return f"{STAMPS}/{name}"


def if_outdated(name: str, fingerprint: str) -> list[str]:
    """Further input for that rule: a brand-new file if the stamp differs, and else nothing.

    Unlike a fingerprint in `params`, this holds when Snakemake's records have been lost.
    """
    recorded = Path(stamp(name))
    if recorded.exists() and recorded.read_text().strip() == fingerprint:
        return []
    marker = STATE / "outdated" / name
    with atomic(marker) as scratch:
        # Snakemake overlooks a newer input whose content it has seen before.
        scratch.write_text(os.urandom(8).hex())
    return [str(marker)]


def lock_folder() -> None:
    """Held until the process ends. Snakemake's own lock would outlive a killed run."""
    STATE.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(
            os.open(STATE / "lock", os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB
        )
    except BlockingIOError:
        raise LatreconError("another run is using this folder; wait for it or stop it") from None
    except OSError:
        # Some cluster file systems have no locks.
        return
