"""The program, and speech to give it."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COCHLET = os.environ.get("COCHLET_PROGRAM", str(ROOT / "build/release/cochlet"))
# A person says "rear left" and "rear right", at 48 kHz.
LEFT = "/usr/share/sounds/alsa/Rear_Left.wav"
RIGHT = "/usr/share/sounds/alsa/Rear_Right.wav"
BOTH_WORDS = ["-k", "left", "-k", "right"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def cochlet(*arguments, **options):
    return subprocess.run([COCHLET, *arguments], timeout=60, **PIPES | options)


def sox(*arguments):
    subprocess.run(["sox", "-R", "-V1", *arguments], check=True)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def spot(*arguments):
    return json_lines(cochlet("spot", "--format", "json", *arguments, check=True).stdout)


def keywords(detections):
    return [detection["keyword"] for detection in detections]


def corpus(part):
    if "COCHLET_CORPUS" not in os.environ:
        pytest.skip("COCHLET_CORPUS is not set")
    return Path(os.environ["COCHLET_CORPUS"], part)


def left_then_right(path, pause=0.0):
    """Writes both phrases as 16 kHz mono, in under three seconds plus the pause."""
    sox(LEFT, RIGHT, "-r", "16k", path, "pad", f"{pause}@1.31")
    assert keywords(spot(*BOTH_WORDS, path)) == ["left", "right"]
    return path


@contextmanager
def serving(*arguments):
    """A server on a free port of the loopback interface. It must last, and then end cleanly."""
    with subprocess.Popen([COCHLET, "serve", "--port", "0", *arguments], **PIPES) as server:
        try:
            greeting = server.stderr.readline()
            server.port = int(re.search(r"tcp://127\.0\.0\.1:(\d+)", greeting)[1])
            yield server
        finally:
            server.terminate()
            server.log = server.communicate(timeout=10)[1]
    assert server.returncode == 0
