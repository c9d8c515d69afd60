"""The pull of br's ground state on autocorrelated samples, for docs/errors.md."""

import numpy as np
from scipy.signal import lfilter

import latrecon
from latrecon import derived

DRAWS, WARM_UP = 200, 100
SHAPES = ((200, 16), (200, 32), (400, 24), (1000, 16), (1000, 32))
GROUND = 0.35


def trial(count: int, size: int, neighbours: float, seed: int) -> tuple[float, bool]:
    """The pull of the mass, and whether the fit is called poor."""
    times = np.arange(size)
    white = np.random.default_rng([seed, count, size]).normal(size=(count + WARM_UP, size))
    chain = lfilter([np.sqrt(1 - neighbours**2)], [1, -neighbours], white, axis=0)[WARM_UP:]
    noise = 0.02 * chain @ np.linalg.cholesky(0.9 ** np.abs(times - times[:, None])).T
    samples = (np.exp(-GROUND * times) + 2 * np.exp(-0.9 * times)) * (1 + noise)
    result = latrecon.reconstruct(latrecon.Data.from_samples(times, samples), "laplace", "br")
    # Without the stored problem, the error is that of br's own curves, and follows the noise.
    peaks = derived.peaks(result.drop_vars("white_kernel"), undemanded=True)
    peak = peaks.isel(peak=int(np.abs(peaks["position"].values - GROUND).argmin()))
    pull = (peak["position"] - GROUND) / peak["position_error"]
    return float(pull), result["status"].item() != "ok"


def main() -> None:
    print("samples points neighbours rms_pull mean_pull poor_fits")
    for count, size in SHAPES:
        for neighbours in (0.0, 0.5, 0.8):
            pulls, poor = np.transpose([trial(count, size, neighbours, s) for s in range(DRAWS)])
            rms = np.sqrt(np.mean(pulls**2))
            print(f"{count} {size} {neighbours} {rms:.3f} {pulls.mean():.2f} {poor.sum():.0f}")


if __name__ == "__main__":
    main()
