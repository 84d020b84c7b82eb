"""microWakeWord's "alexa", driven a whole recording at a time to keep Python out of the way."""

import ctypes
import time
import wave
from collections.abc import Callable
from pathlib import Path

import numpy as np
from micro_features_cpp import create_frontend, process_samples
from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures, Model

RATE = 16000
STEP_BYTES = 320  # 10 ms
BANDS = 40
PROGRAM = Path(__file__).resolve().parent.parent / "build/release/cochlet"


def read_pcm(path: Path) -> bytes:
    with wave.open(str(path)) as audio:
        if audio.getparams()[:3] != (1, 2, RATE):
            raise SystemExit(f"{path}: not 16-bit mono at 16 kHz")
        return audio.readframes(audio.getnframes())


def cpu_seconds(action: Callable[[], object], times: int = 1) -> float:
    start = time.process_time()
    for _ in range(times):
        action()
    return time.process_time() - start


def through_package(pcm: bytes) -> list[float]:
    """The probability after every 10 ms, as the package's users get it."""
    model, features = MicroWakeWord.from_builtin(Model.ALEXA), MicroWakeWordFeatures()
    return [model.process_streaming_prob(frame) or 0 for frame in features.process_streaming(pcm)]


class Peer:
    """One unbroken stream. `native_seconds` is the CPU time spent in its C and C++."""

    def __init__(self) -> None:
        self.model = MicroWakeWord.from_builtin(Model.ALEXA)
        self.front_end = create_frontend()
        self.native_seconds = 0.0

    def probabilities(self, pcm: bytes) -> tuple[np.ndarray, np.ndarray]:
        """The times, in seconds, and the smoothed probabilities at them."""
        ends, frames = self._features(pcm)
        model, stride = self.model, self.model.stride
        steps = frames[: len(frames) // stride * stride].reshape(-1, stride * BANDS)
        inputs = np.round(steps / model.input_scale + model.input_zero_point)
        raw = self._infer(inputs.astype(model.input_dtype)).astype(np.float32)
        scaled = (raw - model.output_zero_point) * model.output_scale
        window = model.sliding_window_size
        smooth = np.convolve(scaled, np.ones(window))[: len(scaled)] / window
        return ends[stride - 1 :: stride], smooth

    def _features(self, pcm: bytes) -> tuple[np.ndarray, np.ndarray]:
        starts = range(0, len(pcm) - STEP_BYTES + 1, STEP_BYTES)
        chunks = [pcm[at : at + STEP_BYTES] for at in starts]
        frames = np.zeros((len(chunks), BANDS))
        complete = np.zeros(len(chunks), bool)
        for first in range(0, len(chunks), 100):
            batch = chunks[first : first + 100]
            start = time.process_time()
            results = [process_samples(self.front_end, chunk) for chunk in batch]
            self.native_seconds += time.process_time() - start
            for index, (values, _) in enumerate(results, first):
                if values:
                    frames[index], complete[index] = values, True
        # Each call also pays for the call itself and for a list of floats.
        self.native_seconds -= cpu_seconds(np.ones(BANDS).tolist, len(chunks))
        return (np.flatnonzero(complete) + 1) / 100, frames[complete]

    def _infer(self, inputs: np.ndarray) -> np.ndarray:
        model, lib = self.model, self.model.lib
        outputs = np.zeros(len(inputs), model.output_dtype)
        size, source, target = inputs.strides[0], inputs.ctypes.data, outputs.ctypes.data

        def run(step: Callable[..., object]) -> None:
            for index in range(len(inputs)):
                lib.TfLiteTensorCopyFromBuffer(model.input_tensor, source + index * size, size)
                step(model.interpreter)
                lib.TfLiteTensorCopyToBuffer(model.output_tensor, target + index, 1)

        idle = lib.TfLiteInterpreterGetInputTensorCount
        idle.argtypes = [ctypes.c_void_p]
        self.native_seconds -= cpu_seconds(lambda: run(idle))
        self.native_seconds += cpu_seconds(lambda: run(lib.TfLiteInterpreterInvoke))
        return outputs
