"""Times the HMM library beside hmmlearn: CPU time on one core, doubles on both sides.

python3 bench/hmm_speed.py [library] [csv] [--repeats N]
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import copy
import ctypes
import json
import math
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn_peer import as_json, baum_welch_pass, draw, random_model

BUILD = Path(__file__).resolve().parent.parent / "build/release"
TASKS = ("score", "viterbi", "posteriors", "baum-welch")
PASSES = 3  # As in hmm_timer.cpp.
LENGTH = 1000
# The model, and how many sequences to give it.
TABLE: dict[str, tuple[dict[str, Any], int]] = {
    "diagonal, 8 states": ({"kind": "diag", "states": 8}, 20),
    "diagonal, 32": ({"kind": "diag", "states": 32}, 10),
    "diagonal, 128": ({"kind": "diag", "states": 128}, 8),
    "full, 32": ({"kind": "full", "states": 32}, 10),
    "4 mixtures, 16": ({"kind": "diag", "states": 16, "components": 4}, 10),
    "categorical, 4": ({"kind": "categorical", "states": 4}, 200),
}
LEFT_TO_RIGHT: dict[str, Any] = {"kind": "diag", "states": 128, "reach": 2}


def time_peer(task: str, model: Any, frames: np.ndarray) -> tuple[float, float]:
    """Returns the seconds, and the figure that hmm_timer.cpp also gives."""
    lengths = [LENGTH] * (len(frames) // LENGTH)
    model = copy.deepcopy(model)
    start = time.process_time()
    if task == "score":
        figure = model.score(frames, lengths)
    elif task == "viterbi":
        figure = model.decode(frames, lengths)[0]
    elif task == "posteriors":
        figure = model.predict_proba(frames, lengths)[LENGTH // 2 :: LENGTH].max(axis=1).sum()
    else:
        figure, *_ = [baum_welch_pass(model, frames, lengths) for _ in range(PASSES)]
    return time.process_time() - start, figure


def compare(name: str, model: Any, sequences: int, repeats: int, folder: Path) -> list[float]:
    frames = draw(model, sequences, LENGTH)
    (folder / "model.json").write_text(json.dumps(as_json(model)))
    frames.astype(float).tofile(folder / "frames")
    ratios = []
    cells = []
    for task in TASKS:
        theirs, expected = min(time_peer(task, model, frames) for _ in range(repeats))
        command = [BUILD / "bench/hmm_timer", task, "model.json", "frames", LENGTH, repeats]
        printed = subprocess.check_output(list(map(str, command)), cwd=folder)
        ours, figure = map(float, printed.split())
        if not math.isclose(figure, expected, rel_tol=1e-9):
            raise SystemExit(f"{name}, {task}: Cochlet gives {figure} and hmmlearn {expected}")
        each = 1e9 / len(frames) / (PASSES if task == "baum-welch" else 1)
        ratios.append(theirs / ours)
        cells.append(f"{ours * each:,.1f} / {theirs * each:,.0f} = {ratios[-1]:.1f}x")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return ratios


def compare_library(repeats: int, folder: Path) -> None:
    print(f"| ns a frame, Cochlet / hmmlearn | {' | '.join(TASKS)} |\n{'|---' * 5}|")
    ratios = []
    for name, (shape, sequences) in TABLE.items():
        ratios += compare(name, random_model(**shape), sequences, repeats, folder)
    compare("left to right, 128", random_model(**LEFT_TO_RIGHT), 8, repeats, folder)
    mean = statistics.geometric_mean(ratios)
    print(f"\nWithout the last row: geometric mean {mean:.1f}x, least {min(ratios):.1f}x\n")


def time_command(command: str, folder: Path, table: str) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    arguments = [str(BUILD / "cochlet"), "hmm", command, "model.json", table]
    subprocess.run(arguments, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return used() - start


def compare_command_line(folder: Path) -> None:
    """The peer is spared starting Python, and writing its answer."""
    model = random_model("diag", 8)
    (folder / "model.json").write_text(json.dumps(as_json(model)))
    np.savetxt(folder / "tenth.csv", draw(model, 100, LENGTH), fmt="%.6f", delimiter=",")
    (folder / "whole.csv").write_bytes((folder / "tenth.csv").read_bytes() * 10)
    start = time.process_time()
    frames = np.loadtxt(folder / "whole.csv", delimiter=",")
    loading = time.process_time() - start
    print("| Seconds, 13 columns, 8 states | 100,000 rows | 1,000,000 | loadtxt and hmmlearn | |")
    print(f"{'|---' * 5}|")
    for command, call in (("score", model.score), ("decode", model.decode)):
        start = time.process_time()
        call(frames)
        theirs = loading + time.process_time() - start
        tenth, whole = (time_command(command, folder, name) for name in ("tenth.csv", "whole.csv"))
        print(f"| {command} | {tenth:.3f} | {whole:.3f} | {theirs:.3f} | {theirs / whole:.1f}x |")


def keep_freed_memory() -> None:
    """Otherwise hmmlearn spends up to half its time on page faults for NumPy's temporary arrays."""
    trim_threshold, mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
    ctypes.CDLL(None).mallopt(mmap_max, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["library", "csv"])
    parser.add_argument("--repeats", type=int, default=3, help="of which the quickest counts")
    arguments = parser.parse_args()
    keep_freed_memory()
    with tempfile.TemporaryDirectory() as folder:
        if "library" in arguments.parts:
            compare_library(arguments.repeats, Path(folder))
        if "csv" in arguments.parts:
            compare_command_line(Path(folder))


if __name__ == "__main__":
    main()
