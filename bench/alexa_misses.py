"""Counts Cochlet's and microWakeWord's misses of "alexa" on the very same audio.

usage: python bench/alexa_misses.py EVAL_ARGUMENT...

The arguments go to `cochlet eval -k alexa`, for example:
    -m wake --background librispeech/dev --noise noise/dev wake/dev/alexa
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from peer import PROGRAM, Peer, read_pcm

HIT_WINDOW = 1.0
LEAST_PROBABILITY = 0.05


def peaks(times: np.ndarray, probabilities: np.ndarray) -> list[float]:
    """One event for each burst: its highest probability, with no other within a second."""
    taken: list[int] = []
    candidates = np.flatnonzero(probabilities > LEAST_PROBABILITY).tolist()
    for index in sorted(candidates, key=lambda at: -probabilities[at]):
        if all(abs(times[index] - times[other]) > HIT_WINDOW for other in taken):
            taken.append(index)
    return [float(probabilities[index]) for index in taken]


def best_in_each_clip(peer: Peer, stream: Path) -> list[float]:
    times, probabilities = peer.probabilities(read_pcm(stream))
    labels = (line.split("\t") for line in stream.with_suffix(".txt").read_text().splitlines())
    return [
        probabilities[(times >= float(start)) & (times <= float(end) + HIT_WINDOW)].max()
        for start, end, word in labels
        if word.lower() == "alexa"
    ]


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] in ("-h", "--help"):
        raise SystemExit(__doc__)
    peer = Peer()
    with tempfile.TemporaryDirectory() as name:
        command = [str(PROGRAM), "eval", "-k", "alexa", "--format", "json", "--save-streams", name]
        ours = json.loads(subprocess.check_output(command + sys.argv[1:]))
        if ours["missed_at_rate"] is None:
            raise SystemExit("give both clips of alexa and --background")
        alarms: list[float] = []
        for stream in sorted(Path(name).glob("background-*.wav")):
            alarms += peaks(*peer.probabilities(read_pcm(stream)))
        streams = sorted(Path(name).glob("clips-*.wav"))
        hits = np.concatenate([best_in_each_clip(peer, stream) for stream in streams])

    hours, rate, default = ours["background_hours"], ours["rate"], peer.model.probability_cutoff
    allowed = int(rate * hours)
    cutoff = sorted(alarms, reverse=True)[allowed] if allowed < len(alarms) else LEAST_PROBABILITY
    rows = {
        "Cochlet": [
            ours["missed_at_rate"],
            ours["missed_at_default"],
            ours["false_alarms_per_hour"],
        ],
        "microWakeWord": [
            np.mean(hits <= cutoff),
            np.mean(hits <= default),
            sum(alarm > default for alarm in alarms) / hours,
        ],
    }
    print(f"{len(hits)} clips and {hours:.2f} hours of background")
    print(f"{'':14}{f'missed at {rate}/h':>18}{'missed at default':>20}{'its alarms/h':>14}")
    for engine, (at_rate, at_default, per_hour) in rows.items():
        print(f"{engine:14}{at_rate:18.1%}{at_default:20.1%}{per_hour:14.2f}")


if __name__ == "__main__":
    main()
