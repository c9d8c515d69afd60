"""MEM on P2 against ana_cont, and resampling against separate calls."""

import contextlib
import io
from unittest.mock import patch

import numpy as np

import latrecon
from benchmarks.problems import P2_GRID, P2_MODEL, p2
from benchmarks.timing import row, timed

TARGETS = {"classic": 500, "bryan": 500, "historic": 5, "chi2kink": 5}


def ana_cont(data, rule):
    """Its spectrum and alpha, with the cosine kernel put in place of its own."""
    from ana_cont import kernels, solvers

    # Its trapezoid rule halves the end bins, so doubling f there poses the same problem.
    ends = np.pad(np.ones(P2_GRID.size - 2), 1, constant_values=2)
    with (
        patch.object(np, "trapz", np.trapezoid, create=True),
        patch.object(
            kernels.Kernel, "kernel_matrix", lambda _: np.cos(np.outer(data.points, P2_GRID))
        ),
        contextlib.redirect_stdout(io.StringIO()),
        np.errstate(all="ignore"),
    ):
        solver = solvers.MaxentSolverSVD(
            data.points,
            P2_GRID,
            data.mean,
            kernel_mode="time_fermionic",
            model=P2_MODEL * ends,
            stdev=data.error,
            verbose=False,
        )
        solution = solver.solve(alpha_determination=rule)[0]
    return solution.A_opt / ends, solution.alpha


def ours(data, alpha, errors=False, **options):
    # ana_cont averages with P(alpha) = alpha.
    method = {"name": "mem", "alpha": alpha, "alpha_power": 1, "default_model": P2_MODEL}
    return latrecon.reconstruct(data, "cosine", method | options, P2_GRID, errors)


def difference(first, second):
    """The RMS difference over 0.1 < x < 0.9."""
    return float(np.sqrt(np.mean((np.asarray(first) - second)[200:1800] ** 2)))


def resampling_row(name, data, solve):
    """`solve(data, **options)` with 1000 resamples, against a call for each."""
    seconds, result = timed(lambda: solve(data, errors=True, resamples=1000))
    noises = np.random.default_rng(1).standard_normal((1000, len(data))) * data.error
    samples = [latrecon.Data(data.points, data.mean + noise, data.error) for noise in noises]
    theirs, curves = timed(
        lambda: [solve(sample, alpha=result.attrs["alpha"]).value.values for sample in samples]
    )
    heavy = result.value.values > 0.01 * result.value.values.max()
    ratio = np.median((result.stat.values / np.std(curves, axis=0))[heavy])
    agreement = f"the bands' median ratio is {ratio:.2f}"
    return row(f"{name}, 1000 resamples", "1000 separate calls", 5, seconds, theirs, agreement)


def rows():
    table = []
    for rule, target in TARGETS.items():
        mine = theirs = gap = 0.0
        for noise in (1e-2, 1e-3):
            data = p2(noise)
            seconds, result = timed(lambda data=data, rule=rule: ours(data, rule), 9)
            other, (curve, _) = timed(
                lambda data=data, rule=rule: ana_cont(data, rule), 3 if target < 10 else 1
            )
            mine, theirs = mine + seconds / 2, theirs + other / 2
            gap = max(gap, difference(result.value, curve))
        agreement = f"RMS difference {gap:.1g}"
        table.append(row(f"mem on P2, {rule}", "ana_cont", target, mine, theirs, agreement))

    def solve(data, alpha="classic", **options):
        return ours(data, alpha, **options)

    return [*table, resampling_row("mem on P2", p2(1e-3), solve)]
