"""Times `cochlet spot`, as a whole command, beside microWakeWord, by CPU time on one core.

usage: python bench/spot_speed.py FOLDER_OF_16_KHZ_SPEECH [MODEL...]
"""

import argparse
import os
import resource
import subprocess
import tempfile
import wave
from pathlib import Path

import numpy as np
from peer import PROGRAM, RATE, Peer, cpu_seconds, read_pcm, through_package

SECONDS = 600
PEER_SECONDS = 120
ROUNDS = 5


def gather_speech(folder: Path) -> bytes:
    pcm = bytearray()
    for path in sorted(folder.rglob("*.wav")):
        pcm += read_pcm(path)
        if len(pcm) >= 2 * RATE * SECONDS:
            return bytes(pcm[: 2 * RATE * SECONDS])
    raise SystemExit(f"{folder}: less than {SECONDS} s of WAV files")


def write_wav(path: Path, pcm: bytes) -> Path:
    with wave.open(str(path), "wb") as audio:
        audio.setparams((1, 2, RATE, 0, "NONE", ""))
        audio.writeframes(pcm)
    return path


def spot_seconds(*arguments: str | Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run([PROGRAM, "spot", *arguments], stdout=subprocess.DEVNULL, check=True)
    return used() - before


def native_seconds(pcm: bytes) -> float:
    peer = Peer()
    peer.probabilities(pcm)
    return peer.native_seconds


def package_seconds(pcm: bytes) -> float:
    """Also checks that the bare calls do the same work as the package."""
    expected: list[float] = []
    seconds = cpu_seconds(lambda: expected.extend(through_package(pcm)))
    _, bare = Peer().probabilities(pcm)
    np.testing.assert_allclose(bare[4:], expected[2::3][4:], atol=1e-5)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("models", nargs="*", default=["wake", "commands", "commands-mfcc"])
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    pcm = gather_speech(options.speech)
    peer_pcm = pcm[: 2 * RATE * PEER_SECONDS]

    with tempfile.TemporaryDirectory() as name:
        speech = write_wav(Path(name, "speech.wav"), pcm)
        moment = write_wav(Path(name, "moment.wav"), pcm[:2])
        first = options.models[0]
        runs = {f"spot -m {model}": ["-m", model, speech] for model in options.models}
        runs[f"spot -m {first}, integer"] = ["-m", first, "--front-end", "integer", speech]
        for rate, channels in [("48000", "1"), ("44100", "2")]:
            wide = Path(name, f"{rate}.wav")
            subprocess.run(
                ["sox", "-V1", "-D", speech, "-r", rate, "-c", channels, wide], check=True
            )
            runs[f"spot -m {first}, {rate} Hz x {channels}"] = ["-m", first, wide]

        # Taking turns gives every contender the same share of the machine's quiet moments.
        speeds = dict.fromkeys(["microWakeWord, native code alone", *runs], 0.0)
        for _ in range(ROUNDS):
            latest = [PEER_SECONDS / native_seconds(peer_pcm)]
            latest += [SECONDS / spot_seconds(*arguments) for arguments in runs.values()]
            speeds = {key: max(speeds[key], new) for key, new in zip(speeds, latest, strict=True)}
        start_up = min(spot_seconds("-m", first, moment) for _ in range(ROUNDS))

    native = next(iter(speeds.values()))
    speeds = {"microWakeWord, with Python": PEER_SECONDS / package_seconds(peer_pcm)} | speeds
    print(f"{'':44}{'x real time':>12}{'x native':>10}")
    for key, speed in speeds.items():
        print(f"{key:44}{speed:12.0f}{speed / native:10.2f}")
    print(f"spot starts and ends in {1000 * start_up:.1f} ms")


if __name__ == "__main__":
    main()
