"""How soon `cochlet listen` is ready, and how much CPU it uses, at a virtual microphone."""

import argparse
import os
import pty
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/live"))
from virtual_microphone import VirtualMicrophone  # noqa: E402


def run(
    microphone: VirtualMicrophone, command: list[str], on_terminal: bool
) -> tuple[float, float]:
    """The seconds from launch to its first line, and its CPU seconds in all."""
    reader, writer = pty.openpty() if on_terminal else os.pipe()
    began = time.monotonic()
    program = microphone.start(command, stdout=writer, stderr=subprocess.STDOUT)
    os.close(writer)
    os.read(reader, 4096)
    ready = time.monotonic() - began
    microphone.play("/usr/share/sounds/alsa/Front_Left.wav")
    with suppress(OSError):
        while os.read(reader, 4096):
            pass
    os.close(reader)
    _, status, usage = os.wait4(program.pid, 0)
    assert status == 0
    return ready, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/release/cochlet")
    parser.add_argument("--model", default="commands")
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    listen = [options.program, "listen", "-m", options.model, "--seconds"]
    with VirtualMicrophone(rate=48000, channels=2) as microphone:
        microphone.environment["TERM"] = "xterm"
        starts = [run(microphone, [*listen, "0"], False) for _ in range(9)]
        ready, start_cpu = map(statistics.median, zip(*starts, strict=True))
        print(f"from launch to recording: {ready * 1000:.0f} ms, {start_cpu * 1000:.0f} ms of CPU")
        for name, on_terminal in [("piped", False), ("on a terminal", True)]:
            _, cpu = run(microphone, [*listen, str(options.seconds)], on_terminal)
            print(f"{name}: {(cpu - start_cpu) / options.seconds:.2%} of a core")


if __name__ == "__main__":
    main()
