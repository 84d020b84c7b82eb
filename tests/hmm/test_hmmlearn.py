"""The command line agrees with hmmlearn wherever hmmlearn has the model."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench"))
from hmmlearn_peer import as_json, baum_welch_pass, draw, random_model  # noqa: E402

PROGRAM = os.environ.get("COCHLET_EXECUTABLE", ROOT / "build/release/cochlet")
LENGTHS = [150] * 4
SHAPES = [
    {"kind": "categorical", "states": 4},
    {"kind": "diag", "states": 37, "size": 2},
    {"kind": "diag", "states": 19, "size": 3, "reach": 2},
    *(
        {"kind": kind, "states": 5, "size": 3, "components": components}
        for kind in ("diag", "spherical", "full", "tied")
        for components in (1, 3)
    ),
]


@pytest.fixture(params=SHAPES, ids=lambda shape: "-".join(map(str, shape.values())))
def case(request, tmp_path):
    model = random_model(**request.param)
    frames = draw(model, len(LENGTHS), LENGTHS[0])
    (tmp_path / "model.json").write_text(json.dumps(as_json(model)))
    tables = [tmp_path / f"{index}.csv" for index in range(len(LENGTHS))]
    for table, part in zip(tables, np.split(frames, len(LENGTHS)), strict=True):
        np.savetxt(table, part, delimiter=",")

    def run(command, *options):
        files = tables if command == "fit" else tables[:1]
        arguments = [PROGRAM, "hmm", command, tmp_path / "model.json", *files, *options]
        return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout

    return model, frames, run


def test_likelihoods_paths_and_posteriors_agree(case):
    model, frames, run = case
    first = frames[: LENGTHS[0]]
    assert float(run("score")) == pytest.approx(model.score(first), abs=1e-6, rel=0)
    assert_array_equal(np.array(run("decode").split(), int), model.predict(first))
    posteriors = np.loadtxt(io.StringIO(run("smooth")), delimiter=",", skiprows=1)
    assert_allclose(posteriors, model.predict_proba(first), atol=1e-6, rtol=0)


def recentre(model, old_means, weights):
    """hmmlearn takes a mixture's covariances about its old means, not the likeliest way."""
    shifts = model.means_ - old_means
    outer = shifts[..., :, None] * shifts[..., None, :]
    model.covars_ -= {
        "diag": shifts**2,
        "spherical": (shifts**2).mean(axis=-1),
        "full": outer,
        "tied": (outer * weights[..., None, None]).sum(axis=1),
    }[model.covariance_type]


def test_one_pass_of_baum_welch_agrees(case):
    model, frames, run = case
    ours = json.loads(run("fit", "--iterations", "1"))
    old_means = getattr(model, "means_", None)
    baum_welch_pass(model, frames, LENGTHS)
    if hasattr(model, "weights_"):
        recentre(model, old_means, model.weights_)
    theirs = as_json(model)
    for field in ("start", "transitions"):
        assert_allclose(ours[field], theirs[field], atol=1e-6, rtol=0)
    for field in theirs["emission"].keys() - {"type", "covariance", "symbols"}:
        assert_allclose(ours["emission"][field], theirs["emission"][field], atol=1e-6, rtol=0)
