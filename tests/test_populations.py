import numpy as np
import pytest
from scipy.integrate import quad
from scipy.signal import find_peaks

from latrecon.problem.grids import make_grid
from latrecon.scenarios import load_scenario, pdf_population, spectrum_population
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noisy_data import add_noise


def member(name, index, part="design"):
    return load_scenario({"name": name, "index": index, "part": part}).truth()


def curve(truth):
    return truth.density(make_grid(truth.grid))


def test_pdfs_are_positive_with_unit_area_in_every_shape_and_form():
    truths = [member("pdf_population", index) for index in range(36)]
    assert len({(truth.attrs["shape"], truth.attrs["form"]) for truth in truths}) == 18
    for truth in truths:
        assert curve(truth).min() >= 0
        assert truth.exact(np.zeros(1)) == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("form", pdf_population.FORMS)
def test_pdf_data_match_adaptive_quadrature(form):
    function = pdf_population.FORMS[form](-0.4, 1.2, np.random.default_rng(0))
    ours = pdf_population.Distribution(function, pdf_population.PDF_PANELS)
    theirs = quad(lambda x: function(np.array([x]))[0] * np.cos(7 * x), 0, 1, limit=200)[0]
    assert pdf_population.truth_of(ours).exact(np.array([7.0])) == pytest.approx(theirs, abs=1e-7)


@pytest.mark.parametrize("form", spectrum_population.FORMS)
def test_spectral_data_match_adaptive_quadrature(form):
    options = spectrum_population.Options(form=form, index=1, part="design")
    (spectrum, _), name = spectrum_population.member(options, form)
    truth, time = spectrum_population.truth(options), np.array([9.0])

    def kernel(x):
        return truth.kernel(time, np.array([x]))[0, 0]

    def integrand(x):
        return spectrum.function(np.array([x]))[0] * kernel(x)

    theirs = sum(pole.weight * kernel(pole.position) for pole in spectrum.poles)
    if spectrum.panels.size:
        peaks = [peak.position for peak in truth.peaks]
        theirs += quad(integrand, *spectrum.panels[[0, -1]], epsabs=0, limit=400, points=peaks)[0]
    assert truth.exact(time) == pytest.approx(theirs, rel=1e-6)
    assert truth.attrs["form"] == name == form


@pytest.mark.parametrize("n_points", [16, 32])
def test_every_family_of_spectra_fits_its_grid_and_takes_noise_that_grows(n_points):
    truths = [member("spectrum_population", index) for index in range(10)]
    assert [truth.attrs["form"] for truth in truths] == list(spectrum_population.FORMS)
    for truth in truths:
        times, grid = truth.points(n_points, None), make_grid(truth.grid)
        exact = exact_data(truth, times)
        binned = truth.kernel.matrix(times, grid) @ truth.density(grid)
        np.testing.assert_allclose(binned, exact["mean"], rtol=0.12)
        relative = add_noise(exact, "correlated", 1e-3, 0).error / exact["mean"]
        assert relative.max() == pytest.approx(1e-2) and relative.min() < 1.2e-3


def test_peakless_spectra_never_fall_and_the_data_do_not_see_their_end():
    for index in range(7, 200, 10):
        truth = member("spectrum_population", index)
        x, masses = truth.masses(np.empty(0))
        assert not truth.peaks and np.diff(curve(truth)[:-1]).min() > -1e-9
        assert masses @ (np.exp(-x) * (x > 0.9 * x.max())) < 1e-5 * truth.exact(np.ones(1))


@pytest.mark.parametrize("form", ["resonance", "melting", "thermal"])
def test_declared_peaks_are_maxima(form):
    for index in range(8):
        truth = load_scenario({"name": "spectrum_population", "form": form, "index": index}).truth()
        maxima = truth.grid[find_peaks(curve(truth))[0]]
        assert truth.peaks
        for peak in truth.peaks:
            assert np.abs(maxima - peak.position).min() < peak.width


@pytest.mark.parametrize("name", ["pdf_population", "spectrum_population"])
def test_members_repeat_and_the_parts_share_none(name):
    curves = [curve(member(name, i, part)) for part in ("design", "report") for i in range(8)]
    assert len({values.tobytes() for values in curves}) == 16
    np.testing.assert_array_equal(curves[3], curve(member(name, 3)))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("pdf_population", ("index",)),
        ("closure", ("index",)),
        ("pdf_b", ("members",)),
        ("beta", ()),
    ],
)
def test_the_options_that_pick_a_member(name, options):
    assert load_scenario(name).population_options() == options


@pytest.mark.parametrize(
    ("line", "options"),
    [("", ("index",)), ("POPULATION = False", ()), ("POPULATION = ('seed',)", ("seed",))],
)
def test_a_users_file_is_a_population_over_index_unless_it_says_otherwise(tmp_path, line, options):
    path = tmp_path / "mine.py"
    path.write_text(f"from latrecon.scenarios.pdf_population import Options, truth\n{line}\n")
    assert load_scenario({"name": "mine", "file": path}).population_options() == options
