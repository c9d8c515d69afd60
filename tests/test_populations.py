import numpy as np
import pytest
from scipy.integrate import quad

from latrecon.problem.grids import make_grid
from latrecon.scenarios import load_scenario, pdf_population, spectrum_population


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


@pytest.mark.parametrize("form", ["resonance", "threshold", "transport"])
def test_spectral_data_match_adaptive_quadrature(form):
    spectrum = spectrum_population.FORMS[form](np.random.default_rng(1))
    theirs = sum(pole.weight * np.exp(-9 * pole.position) for pole in spectrum.poles)
    ends = spectrum.panels[[0, -1]]
    theirs += quad(lambda x: spectrum.function(x) * np.exp(-9 * x), *ends, epsabs=0, limit=200)[0]
    ours = spectrum.transform(spectrum_population.Laplace(), np.array([9.0]))
    assert ours == pytest.approx(theirs, rel=1e-6)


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
