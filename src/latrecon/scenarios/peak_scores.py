"""How well a reconstruction's peaks and potential match the truth's."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.derived.peak_finding import FoundPeak, find_peaks
from latrecon.derived.potential_fit import fit_potential
from latrecon.estimate import Estimate
from latrecon.problem.grids import Grid
from latrecon.problem.problem import Problem
from latrecon.scenarios.base import Peak, Truth

# name: (long name, units), as in `scores.SCORES`, which includes these.
PEAK_SCORES = {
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


class PeakScorer:
    """Scores the peaks of estimates on `grid`, where the truth has the bin averages `density`."""

    def __init__(self, truth: Truth, grid: Grid, density: Array) -> None:
        self.truth, self.grid, self.density = truth, grid, density
        low, high = truth.window
        self._window = (grid.x >= low) & (grid.x <= high)
        self._poles = tuple(p for p in truth.peaks if not p.width and low <= p.position <= high)
        self._peaks = self._true_peaks() if truth.kernel.peaked else []

    def __call__(self, estimate: Estimate, problem: Problem) -> dict[str, float]:
        """Those of `PEAK_SCORES` that apply."""
        if not self.truth.kernel.peaked or estimate.smearing is not None:
            return {}
        scores = self._peak_scores(estimate.value, problem)
        if self.truth.potential is not None:
            scores |= self._potential_scores(estimate.value, problem, self.truth.potential)
        return scores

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
