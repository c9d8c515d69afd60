"""The job that runs one method on a user's data. A failure is a result too."""

from pathlib import Path

import xarray as xr

from latrecon.files import atomic
from latrecon.measurement import Measurement
from latrecon.result import reconstruct
from latrecon.study.solve import failure_reason
from latrecon.study.staging import chosen_grid
from latrecon.study.task import Task, refuse_edits, run


def main(task: Task, output: Path) -> None:
    measured = Measurement.load(task["table"])
    grid = chosen_grid(measured.grid, measured.problem.kernel, task["grid"])
    try:
        result = reconstruct(
            measured.data, measured.kernel, task["method"], grid, task["errors"], measured.sum_rules
        )
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        result = xr.Dataset({"status": "failed"}, attrs={"reason": failure_reason(error)})
    refuse_edits(task)
    with atomic(output) as scratch:
        result.to_netcdf(scratch, engine="netcdf4")


if __name__ == "__main__":
    run(main)
