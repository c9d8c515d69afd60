"""Remove the intermediate files that no study needs any more."""

from latrecon.study.prune import main as forward

__all__ = ["forward"]
