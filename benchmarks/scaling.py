"""Every method, scenario, reader and door, at the usual size and at ten times that.

Run it with `python -m benchmarks.scaling`.
"""

import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import latrecon
from benchmarks.timing import timed
from latrecon.methods import NAMES

PDF = {"name": "pdf_population", "index": 7, "part": "report"}
SPECTRUM = {"name": "spectrum_population", "index": 1, "part": "report"}
SPECTRA_ONLY = ("hlt", "mixture", "model", "poles")
ON_SPECTRA = ("mixture", "br", "mem", "gp", "hlt", "bounds")


def milliseconds(work):
    try:
        seconds = timed(work)[0]
        return f"{1000 * (timed(work, 3)[0] if seconds < 0.7 else seconds):.0f}"
    except latrecon.LatreconError:
        return "refused"


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def method_row(name, on_pdf):
    def solve(points=1, size=1, errors=True):
        if on_pdf:
            data = latrecon.mock(PDF, np.linspace(0, 10, 12 * points), noise=1e-3, seed=1)
            kernel, grid = "cosine", (np.arange(1000 * size) + 0.5) / (1000 * size)
        else:
            data = latrecon.mock(SPECTRUM, np.linspace(1, 32, 32 * points), noise=1e-4, seed=1)
            kernel, grid = "laplace", np.linspace(0, 4, 1000 * size)
        return milliseconds(lambda: latrecon.reconstruct(data, kernel, name, grid, errors))

    label = f"{name}, {'PDF' if on_pdf else 'spectrum'}"
    return label, solve(errors=False), solve(), solve(size=10), solve(points=10)


def scenario_row(name):
    span = {"pdf_a": 10, "pdf_b": 10, "three_deltas": 20}.get(name, 1.5)
    return name, *(
        milliseconds(partial(latrecon.mock, name, np.linspace(0, span, size))) for size in (32, 320)
    )


def reader_row(suffix, folder):
    cells = []
    for count in (1000, 10_000):
        samples = np.random.default_rng(0).normal(1, 0.01, (count, 64))
        path = folder / f"samples{count}.{suffix}"
        if suffix == "npy":
            np.save(path, samples)
        elif suffix == "xlsx":
            pd.DataFrame(samples).to_excel(path, header=False, index=False)
        else:
            np.savetxt(path, samples, delimiter="," if suffix == "csv" else " ")
        cells.append(milliseconds(partial(latrecon.read, path, samples="raw", layout="rows")))
    return suffix, *cells


def command_row(label, *arguments):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    seconds = []
    for _ in range(3):
        before = spent()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        seconds.append(spent() - before)
    return label, f"{1000 * min(seconds):.0f}"


def main():
    cases = [(name, True) for name in NAMES if name not in SPECTRA_ONLY]
    cases += [(name, False) for name in ON_SPECTRA]
    header = ("Method (ms)", "No bands", "Bands", "10x grid", "10x points")
    table(header, (method_row(*case) for case in cases))
    scenarios = ("three_deltas", "htl_line", "htl_loop", "pdf_a", "pdf_b")
    table(("Mock data (ms)", "32 points", "320 points"), map(scenario_row, scenarios))
    with tempfile.TemporaryDirectory() as folder:
        readers = (reader_row(suffix, Path(folder)) for suffix in ("txt", "csv", "npy", "xlsx"))
        table(("Reading 64 points (ms)", "1,000 samples", "10,000 samples"), readers)
        example = Path(__file__).parents[1] / "examples" / "itd.csv"
        solve = ("-m", "latrecon", "reconstruct", example, "--kernel", "cosine")
        commands = [
            ("`latrecon --help`", "-m", "latrecon", "--help"),
            ("Importing xarray and scipy.optimize", "-c", "import xarray, scipy.optimize"),
            ("`latrecon reconstruct`", *solve),
            ("The same, with netCDF and a figure", *solve, "-o", f"{folder}/out.nc", "--force"),
        ]
        table(("Command (ms)", "CPU"), (command_row(*command) for command in commands))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
