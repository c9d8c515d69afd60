"""Each column, heading and option is used, named as left out, or the cause of a question."""

import numpy as np
import pytest

import latrecon
from latrecon import Data, LatreconError
from latrecon.readers import ReadOptions
from latrecon.study.config import DataConfig

TIMES = np.arange(3.0, 9.0)
NOISE = np.random.default_rng(1).standard_normal((2, 24, 6))
SAMPLES = np.exp(-0.3 * TIMES) * (1 + 0.05 * NOISE[0])
CONFIGS = np.arange(10, 250, 10)
LS_ORDER = np.argsort(CONFIGS.astype(str))
# Bins of two show whether the samples arrived in the order of the simulation.
ROWS = {"samples": "raw", "layout": "rows", "bin_size": 2}
COLUMNS, LONG = ROWS | {"layout": "columns"}, ROWS | {"layout": "long"}


@pytest.fixture
def read(tmp_path):
    def read_rows(rows, separator=" ", **options):
        text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
        (tmp_path / "data.txt").write_text(text)
        return latrecon.read(tmp_path / "data.txt", **options)

    return read_rows


def assert_is_the_sample(data, points=TIMES, samples=SAMPLES):
    bins = samples.reshape(12, 2, -1).mean(axis=1)
    np.testing.assert_allclose(data.points, points)
    np.testing.assert_allclose(data.mean, samples.mean(axis=0), rtol=1e-12)
    np.testing.assert_allclose(data.error, bins.std(axis=0, ddof=1) / np.sqrt(12), rtol=1e-8)


@pytest.mark.parametrize("order", [LS_ORDER, np.arange(24)[::-1], np.argsort(NOISE[1, :, 0])])
@pytest.mark.parametrize("label", ["{}", "{}.0", "cfg_{}", "l32a.{}"])
def test_counters_in_any_order(read, order, label):
    rows = [(label.format(CONFIGS[k]), *SAMPLES[k]) for k in order]
    data = read(rows, **ROWS)
    assert_is_the_sample(data, range(6))
    assert "column 1" in data.attrs["left_out"]
    assert_is_the_sample(read([("cfg", *TIMES), *rows], **ROWS))
    assert_is_the_sample(read(zip(("t", *TIMES), *rows, strict=True), **COLUMNS))
    long = [(row[0], t, value) for row in rows for t, value in zip(TIMES, row[1:], strict=True)]
    assert_is_the_sample(read([("cfg", "t", "C"), *long], **LONG))
    assert_is_the_sample(read(long, point_column=2, value_column=3, **LONG))


def test_a_counter_at_the_end_and_large_measurements(read):
    assert_is_the_sample(read([(*SAMPLES[k], CONFIGS[k]) for k in LS_ORDER], **ROWS), range(6))
    large = np.column_stack([np.round(SAMPLES[:, 0] * 3e5), SAMPLES[:, 1:] * 3e5])
    assert_is_the_sample(read(large, **ROWS), range(6), large)


@pytest.mark.parametrize("labels", [CONFIGS / 4, 10**6 + CONFIGS**2])
def test_counters_that_are_fractions_or_large(read, labels):
    assert_is_the_sample(read([(labels[k], *SAMPLES[k]) for k in LS_ORDER], **ROWS), range(6))


def test_an_array_of_counters_orders_the_samples(tmp_path):
    for values in (SAMPLES[LS_ORDER], SAMPLES[LS_ORDER].T):
        np.savez(tmp_path / "a.npz", t=TIMES, cfg=CONFIGS[LS_ORDER], corr=values, beta=6.0)
        data = latrecon.read(tmp_path / "a.npz", samples="raw", bin_size=2)
        assert_is_the_sample(data)
        assert data.attrs["left_out"] == "the array beta"


def test_a_second_label_is_a_question(read):
    rows = [(CONFIGS[k], 8 * (k % 4), *SAMPLES[k]) for k in LS_ORDER]
    with pytest.raises(LatreconError, match=r"column 2.*--skip-columns"):
        read(rows, **ROWS)
    assert_is_the_sample(read(rows, skip_columns=2, points="3:8", **ROWS))
    long = [(z, t, z * row[i]) for z in (1, 2) for row in SAMPLES for i, t in enumerate(TIMES)]
    with pytest.raises(LatreconError, match=r"\(z\) divides.*--where"):
        read([("z", "t", "C"), *long], **LONG)
    assert_is_the_sample(read([("z", "t", "C"), *long], where={"z": "0:1"}, **LONG))


@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.parametrize(
    "form", ["C({})", "t{}", '"t={}"', "t = {}", "C2pt_t{:02}", "G[{}]", "corr_{}", "nu_{}.0"]
)
def test_headings_give_the_points(read, form, separator):
    names = [form.format(int(t)) for t in TIMES]
    assert_is_the_sample(read([names, *SAMPLES], separator, **ROWS))
    rows = [(CONFIGS[k], 0.59 + k / 1e4, *SAMPLES[k]) for k in LS_ORDER]
    data = read([("# cfg", "plaquette", *names), *rows], separator, **ROWS)
    assert_is_the_sample(data)
    assert data.attrs["left_out"] == "column 2 (plaquette)"


def test_headings_that_only_count_the_columns_are_a_question(read):
    rows = [[f"V{i}" for i in range(1, 7)], *SAMPLES]
    with pytest.raises(LatreconError, match=r"V1, V2.*--points"):
        read(rows, **ROWS)
    assert_is_the_sample(read(rows, points="3:8", **ROWS))


@pytest.mark.parametrize("heading", [True, False])
def test_mean_and_error_beside_jackknife_samples(read, heading):
    jackknife = (SAMPLES.sum(axis=0) - SAMPLES) / 23
    summary = [SAMPLES.mean(axis=0), SAMPLES.std(axis=0, ddof=1) / np.sqrt(24)]
    names = [("#t", "JJ(t)", "err", *(f"jack_{k}" for k in range(1, 25)))] * heading
    rows = [*names, *np.array([TIMES, *summary, *jackknife]).T]
    data = read(rows, **COLUMNS | {"samples": "jackknife"})
    assert_is_the_sample(data)
    assert "column 2" in data.attrs["left_out"]
    assert "column 3" in data.attrs["left_out"]
    assert_is_the_sample(read([TIMES, *SAMPLES, *summary], **ROWS))
    assert_is_the_sample(read([TIMES, summary[0], *SAMPLES], **ROWS))


def test_real_jackknife_bins(reference_data):
    path = reference_data / "lattice/data_wilson_emconduc_48_16_b6.872_B0_x.txt"
    data = latrecon.read(path, samples="jackknife", layout="columns")
    assert data.n_samples == 10
    assert (data.mean[8], data.error[8]) == pytest.approx((3.768e-4, 0.037e-4), abs=1e-7)


def test_several_errors_add_in_quadrature_when_asked(read):
    rows = [("nu", "mean", "err", "sys_a", "sys_b", "p"), (1, 2, 0.1, 0.2, 0.2, 1)]
    for columns in ("err,sys_*", "3-5", ["err", 4, "sys_b"]):
        data = read(rows, error_column=columns)
        assert data.error == pytest.approx([0.3])
        assert data.attrs["left_out"] == "column 6 (p)"
    assert "sys_a" in read(rows, error_column="err").attrs["left_out"]


@pytest.mark.parametrize(
    "options, unused",
    [
        (COLUMNS, {"value_column": 2}),
        (COLUMNS, {"sample_column": 2}),
        (ROWS, {"point_column": 1}),
        (ROWS, {"error": 0.1}),
        (ROWS, {"part": "imag"}),
        (LONG, {"points": "1:3"}),
        ({}, {"bin_size": 2}),
    ],
)
def test_no_option_is_ignored(read, options, unused):
    with pytest.raises(LatreconError, match=rf"{next(iter(unused))} \(.*does not apply"):
        read(SAMPLES, **options, **unused)


@pytest.mark.parametrize("name", ["a.npy", "a.h5"])
def test_complex_samples(tmp_path, name):
    import h5py

    def read_complex(values, **options):
        np.save(tmp_path / "a.npy", values)
        with h5py.File(tmp_path / "a.h5", "w") as file:
            file["meson/corr"] = values.view([("re", float), ("im", float)])
        return latrecon.read(tmp_path / name, points=TIMES, **ROWS | options)

    for imaginary in (1e-17 + 0 * SAMPLES, 0.01 * NOISE[1]):
        data = read_complex(SAMPLES + 1j * imaginary)
        assert_is_the_sample(data)
        assert data.attrs["left_out"] == "the imaginary part"
    assert_is_the_sample(read_complex(2 + 1j * SAMPLES, part="imag"))
    with pytest.raises(LatreconError, match="--part imag"):
        read_complex(2 + 1j * SAMPLES)
    with pytest.raises(LatreconError, match="two dimensions"):
        read_complex(SAMPLES[0] + 0j)


def test_an_entry_of_a_pyerrors_dictionary(tmp_path):
    import pyerrors

    pion = pyerrors.Corr([pyerrors.Obs([column], ["ensemble"]) for column in SAMPLES.T])
    entries = {"kaon": 2 * pion, "pion": pion, "heavy": {"D": 3 * pion}, "beta": 6.0}
    pyerrors.input.json.dump_dict_to_json(entries, str(tmp_path / "c"))
    for name, factor in (("pion", 1), ("heavy/D", 3)):
        data = latrecon.read(tmp_path / "c.json.gz", dataset=name)
        np.testing.assert_allclose(data.mean, factor * Data(pion).mean)
    with pytest.raises(LatreconError, match=r"--dataset.*kaon, pion, heavy/D"):
        latrecon.read(tmp_path / "c.json.gz")


def test_a_config_takes_the_words_of_the_command_line():
    words = {"points": "1:23", "where": {"z": "1:4", "2": "a"}, "point_column": "3"}
    for options in (ReadOptions(**words), DataConfig(path="a", kernel="laplace", **words)):
        assert options.points == tuple(range(1, 24))
        assert (options.where, options.point_column) == ({"z": (1, 4), 2: "a"}, 3)
