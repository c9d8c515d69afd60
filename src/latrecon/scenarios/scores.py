"""How close a reconstruction comes to the truth. docs/scenarios.md defines each score."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.derived.peak_finding import FoundPeak, find_peaks
from latrecon.derived.potential_fit import fit_potential
from latrecon.estimate import LEVELS, Estimate
from latrecon.problem.grids import Grid, make_grid
from latrecon.problem.problem import Problem
from latrecon.problem.smearing import Smearing
from latrecon.scenarios.base import Peak, Truth
from latrecon.scenarios.distribution import apply_kernel

# name: (long name, units). [f] and [x] stand for the scenario's f_units and x_units.
SCORES = {
    "rms_error": ("RMS error", "[f]"),
    "relative_error": ("relative error of the cumulative weight", "1"),
    "chi2": ("chi^2", "1"),
    "coverage_68": ("coverage of the 68% band", "1"),
    "coverage_95": ("coverage of the 95% band", "1"),
    "interval_score": ("interval score of the 68% band", "[f]"),
    "band_width": ("mean width of the 68% band", "[f]"),
    "relative_half_width_95": ("median relative half width of the 95% band", "1"),
    "smeared": ("scored against the smeared truth", "1"),
    "peak_position_error": ("worst error of a peak's position", "[x]"),
    "peak_weight_error": ("worst relative error of a peak's weight", "1"),
    "peak_width": ("mean half width of the peaks", "[x]"),
    "missed_peaks": ("missed peaks", "1"),
    "spurious_peaks": ("spurious peaks", "1"),
    "re_v": ("Re V", "GeV"),
    "im_v": ("Im V", "GeV"),
    "re_v_error": ("error of Re V", "GeV"),
    "im_v_error": ("relative error of Im V", "1"),
}


class Scorer:
    """Scores estimates on one grid: `Problem.grid`, or the points that it was made from."""

    def __init__(self, truth: Truth, grid: Grid | Array) -> None:
        self.truth = truth
        self.grid = grid if isinstance(grid, Grid) else make_grid(grid, truth.kernel.domain)
        self.density = truth.density(self.grid)
        x, (low, high) = self.grid.x, truth.window
        self._window = slice(int(np.searchsorted(x, low)), int(np.searchsorted(x, high, "right")))
        self._weight = self.grid.weight[self._window]
        if not self._weight.size:
            raise LatreconError(
                f"no grid point lies in the scored window [{low:g}, {high:g}]; change either"
            )
        self._share = self._weight / self._weight.sum()
        self._poles = tuple(p for p in truth.peaks if not p.width and low <= p.position <= high)
        self._peaks = self._true_peaks() if truth.kernel.peaked else []
        self._smeared: tuple[bytes, Array] | None = None

    def __call__(self, estimate: Estimate, problem: Problem) -> dict[str, float]:
        scores = dict.fromkeys(SCORES, np.nan)
        smeared = estimate.smearing is not None
        true = self.reference(estimate)[self._window]
        miss = estimate.value[self._window] - true
        scores["smeared"] = smeared
        scores["rms_error"] = np.sqrt(self._share @ miss**2)
        if total := self._weight @ np.abs(true):
            scores["relative_error"] = self._share @ np.abs(np.cumsum(miss * self._weight)) / total
        if estimate.predicted is not None:
            scores["chi2"] = problem.chi2(estimate.predicted)
        # A pole has no height for a band to cover.
        if smeared or not self._poles:
            scores |= self._band_scores(estimate, true)
        if self.truth.kernel.peaked and not smeared:
            scores |= self._peak_scores(estimate.value, problem)
            if self.truth.potential is not None:
                scores |= self._potential_scores(estimate.value, problem, self.truth.potential)
        return {name: float(score) for name, score in scores.items()}

    def reference(self, estimate: Estimate) -> Array:
        """The truth on the grid, smeared as the estimate is."""
        if estimate.smearing is None:
            return self.density
        x = self.grid.x
        # Each estimate brings a new function, so a few of its rows identify it.
        rows = x[np.linspace(0, x.size - 1, 4).astype(int), None]
        key = np.asarray(estimate.smearing(rows, x[None, :])).tobytes()
        if self._smeared is None or self._smeared[0] != key:
            self._smeared = key, self._smear(estimate.smearing)
        return self._smeared[1]

    def _smear(self, smearing: Smearing) -> Array:
        edges = self.grid.edges
        # A grid of a few centres says nothing of how narrow the smearing is.
        if edges.size < 1000:
            edges = np.union1d(edges, np.linspace(edges[0], edges[-1], 1000))
        if self.truth.masses is None:
            own = make_grid(self.truth.grid, self.truth.kernel.domain)
            edges = np.union1d(edges, own.edges)
            bins = Grid((edges[1:] + edges[:-1]) / 2, edges, slice(None))
            x, masses = bins.x, self.truth.density(bins) * bins.weight
        else:
            x, masses = self.truth.masses(edges)
        return apply_kernel(lambda c, x: smearing(c[:, None], x[None, :]), self.grid.x, x, masses)

    def _band_scores(self, estimate: Estimate, true: Array) -> dict[str, float]:
        if estimate.lower is None or estimate.upper is None:
            return {}
        lower, upper = estimate.lower[:, self._window], estimate.upper[:, self._window]
        width = upper - lower
        if np.isnan(width).any():
            return {}
        outside = np.maximum(np.maximum(lower - true, true - upper), 0.0)
        coverage = np.minimum((outside == 0) @ self._share, 1.0)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            relative = (width[1] / (2 * np.abs(true)))[true != 0]
        return {
            "coverage_68": coverage[0],
            "coverage_95": coverage[1],
            "band_width": self._share @ width[0],
            "interval_score": self._share @ (width[0] + 2 / (1 - LEVELS[0]) * outside[0]),
            "relative_half_width_95": float(np.median(relative)) if relative.size else np.nan,
        }

    def _inside(self, value: Array, response: Array | None = None) -> list[FoundPeak]:
        low, high = self.truth.window
        found = find_peaks(self.grid.x, self.grid.weight, value, response)
        return [peak for peak in found if low <= peak.position <= high]

    def _true_peaks(self) -> list[Peak]:
        """Peaks that overlap a continuum are measured as those of an estimate are."""
        if np.count_nonzero(self.density[self._window]) <= len(self._poles):
            return list(self._poles)
        peaks = []
        for found in self._inside(self.density):
            # Binning moves a pole by up to half a bin, which is the width that it is found with.
            poles = [p for p in self._poles if abs(p.position - found.position) <= found.width]
            narrow = found.width < np.interp(found.position, self.grid.x, self.grid.weight)
            position = poles[0].position if poles and narrow else found.position
            peaks.append(Peak(position, found.weight, found.width))
        return peaks

    def _peak_scores(self, value: Array, problem: Problem) -> dict[str, float]:
        found = self._inside(value, problem.white_matrix)
        if not self._peaks:
            return {"missed_peaks": 0, "spurious_peaks": len(found)}
        if not found:
            return {"missed_peaks": len(self._peaks), "spurious_peaks": 0, "peak_weight_error": 1}
        positions, widths, weights, _ = np.array(found).T
        true_positions, true_weights, true_widths = np.array(self._peaks).T
        distance = np.abs(positions - true_positions[:, None])
        nearest = distance.argmin(axis=1)
        reach = np.maximum(np.ptp(self.truth.window) / 10, 2 * true_widths)
        # A found peak stands for one true peak only, the closest to it.
        mutual = distance.argmin(axis=0)[nearest] == np.arange(nearest.size)
        matched = mutual & (distance.min(axis=1) <= reach)
        weight_errors = np.where(matched, np.abs(weights[nearest] / true_weights - 1), 1.0)
        return {
            "peak_position_error": distance.min(axis=1).max(),
            "peak_weight_error": weight_errors.max(),
            "peak_width": widths[nearest[matched]].mean() if matched.any() else np.nan,
            "missed_peaks": (~matched).sum(),
            "spurious_peaks": len(found) - matched.sum(),
        }

    def _potential_scores(self, value: Array, problem: Problem, true: complex) -> dict[str, float]:
        middle = float(np.median(problem.data.points))
        fitted = fit_potential(self.grid.x, self.grid.weight, value, middle)
        return {
            "re_v": fitted.real,
            "im_v": fitted.imag,
            "re_v_error": abs(fitted.real - true.real),
            "im_v_error": abs(fitted.imag / true.imag - 1),
        }
