"""Run one method of several, so that its failure is a result and the others go on."""

import traceback
from collections.abc import Callable
from typing import TypeVar

from latrecon.base.errors import LatreconError

Result = TypeVar("Result")


def attempt(work: Callable[[], Result]) -> Result | str:
    """What `work` returns, or the reason why it failed."""
    try:
        return work()
    except (Exception, SystemExit) as error:
        # A full memory or a lost file system says nothing about the method, and may pass.
        if any(isinstance(fault, MemoryError | OSError) for fault in (error, error.__cause__)):
            raise
        if isinstance(error, LatreconError):
            return str(error)
        traceback.print_exception(error)
        return f"{type(error).__name__}: {error}"
