"""The applications that listen to a microphone, here a timer interrupt that reads a recording."""

import json
from pathlib import Path

import emulator
import pytest
from emulator import execute

FAST = 4  # An instruction takes 16 ns, so no core falls behind.
RATE = 16000
SOUNDS = Path("/usr/share/sounds/alsa")


def stream(path, *parts, rate=RATE):
    """Joins pauses in seconds, recordings, and (recording, sox effects...), over faint noise."""
    piece, noise = path.with_name("piece.raw"), path.with_name("noise.raw")
    samples = b""
    for part in parts:
        if isinstance(part, int | float):
            samples += bytes(2 * int(part * rate))
        else:
            recording, *effects = part if isinstance(part, tuple) else (part,)
            samples += emulator.to_raw([recording], piece, rate, *effects).read_bytes()
    piece.write_bytes(samples)
    raw = ["-ts16", f"-r{rate}", "-c1"]
    execute("sox", "-Rn", *raw, noise, "synth", len(samples) / 2 / rate, "pinknoise", "gain", -60)
    execute("sox", "-Rm", *raw, piece, *raw, noise, "-ts16", path)
    return path


def second_word(phrase, *effects):
    return SOUNDS / f"{phrase}.wav", "trim", 0.7, *effects


@pytest.fixture(scope="module")
def alexa(corpus):
    """A recording that the host hears with room to spare."""
    folder = corpus / "wake/dev/alexa"
    options = ["-m", "wake", "-k", "alexa", "--format", "json"]
    hits = map(json.loads, execute(emulator.PROGRAM, "spot", *options, folder).splitlines())
    return Path(max(hits, key=lambda hit: hit["log_odds"])["file"])


@pytest.mark.parametrize(("core", "rate"), [("m0plus", 16000), ("m4f", 32000), ("m55", 48000)])
def test_commands_are_taken_only_after_the_wake_word(run, core, rate, alexa, tmp_path):
    left, right = second_word("Front_Left"), second_word("Rear_Right")
    parts = [1, left, 6, alexa, 0.5, right, 2, left, 7, right, 1]
    output = run(
        core, "assistant", stream(tmp_path / "talk.raw", *parts, rate=rate), rate, shift=FAST
    )
    assert output.words == ["alexa", "right", "left"]
    assert [line for line in output.text.split() if line in ("asleep", "awake")] == [
        "asleep",
        "awake",
        "asleep",
    ]
    assert "overruns" not in output.text


def test_a_core_that_is_too_slow_counts_overruns(run, speech):
    blocks = speech.stat().st_size // 800
    output = run("m4f", "assistant", speech, shift=9)  # A frame takes almost two blocks' time.
    assert blocks / 4 < output["overruns"] < 3 * blocks / 4


class Device:
    """A board whose flash outlasts each run."""

    STORAGE = {"m0plus": 0x3C000, "m4f": 0x7C000}

    def __init__(self, run, core, folder):
        self.run, self.core, self.folder = run, core, folder
        self.flash = folder / "flash.bin"
        self.flash.write_bytes(b"\xff" * 16384)

    def power_on(self, *parts, button=False):
        recording = stream(self.folder / "sound.raw", *parts)
        loader = ["-device", f"loader,file=flash.bin,addr={self.STORAGE[self.core]},force-raw=on"]
        arguments = [RATE, self.flash.name, *["button"] * button]
        return self.run(self.core, "enrol", recording, *arguments, shift=FAST, qemu_options=loader)


def takes(phrase, tempo=1.0):
    words = (second_word(phrase, "tempo", tempo * change) for change in (0.9, 1, 1.1))
    return [part for word in words for part in (1, word)]


CENTER = second_word("Front_Center", "tempo", 0.95)
RIGHT = second_word("Front_Right", "tempo", 0.75)


@pytest.fixture(params=["m0plus", "m4f"])
def device(request, run, tmp_path):
    return Device(run, request.param, tmp_path)


def test_a_word_is_enrolled_spotted_and_kept_across_a_restart(device):
    first = device.power_on(*takes("Front_Center"), 3, RIGHT, 1, CENTER, 1)
    assert "saved" in first.text
    assert first.words == ["my word"]
    assert first["enrol_instructions"] < 50e6
    if device.core == "m0plus":
        assert 40 * first["worst_frame_instructions"] < 7e6
        assert (
            first["stack_bytes"]
            + emulator.flash_and_static_ram(emulator.image("m0plus", "enrol"))[1]
            < 16384
        )

    second = device.power_on(1, CENTER, 1)
    assert "say the word" not in second.text
    assert second.words == ["my word"]


def test_a_write_that_is_cut_short_leaves_the_earlier_keyword(device):
    device.power_on(*takes("Front_Center"), 3)
    earlier = device.flash.read_bytes()
    assert "saved" in device.power_on(*takes("Front_Right", 0.7), 3, button=True).text
    later = device.flash.read_bytes()
    assert [hit.start_ms > 2000 for hit in device.power_on(1, CENTER, 1, RIGHT, 1).heard] == [True]

    slot = len(later) // 2
    device.flash.write_bytes(earlier[:slot] + later[slot : slot + 400] + earlier[slot + 400 :])
    assert [hit.start_ms < 2000 for hit in device.power_on(1, CENTER, 1, RIGHT, 1).heard] == [True]
