"""Streams speech to `cochlet serve` in real time from many Wyoming clients at once, on loopback.

Prints the detections lost against `spot`, their delay, and the server's memory and CPU time.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.ping import Ping, Pong
from wyoming.wake import Detect, Detection

SPEECH = [f"/usr/share/sounds/alsa/{name}.wav" for name in ["Rear_Left", "Rear_Right"] * 2]
WORDS = ["left", "right"]
BYTES_PER_MS = 32


async def stream(port: int, audio: bytes, chunk_ms: int, wait: float) -> list[tuple[str, float]]:
    """Each detection, with the seconds since the chunk that caused it was sent."""
    await asyncio.sleep(wait)
    sent_at: dict[int | None, float] = {}
    heard = []
    async with AsyncTcpClient("127.0.0.1", port) as client:

        async def send() -> None:
            await client.write_event(Detect(names=WORDS).event())
            await client.write_event(AudioStart(16000, 2, 1).event())
            began = time.monotonic()
            for at in range(0, len(audio) // BYTES_PER_MS, chunk_ms):
                await asyncio.sleep(began + at / 1000 - time.monotonic())
                piece = audio[at * BYTES_PER_MS : (at + chunk_ms) * BYTES_PER_MS]
                sent_at[at] = time.monotonic()
                await client.write_event(AudioChunk(16000, 2, 1, piece, at).event())
            await client.write_event(AudioStop().event())
            await client.write_event(Ping().event())

        sender = asyncio.create_task(send())
        while (event := await client.read_event()) and not Pong.is_type(event.type):
            if Detection.is_type(event.type):
                hit = Detection.from_event(event)
                heard.append((str(hit.name), time.monotonic() - sent_at[hit.timestamp]))
        await sender
    return heard


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/release/cochlet")
    parser.add_argument("--streams", type=int, default=200)
    parser.add_argument("--chunk-ms", type=int, default=64)
    options = parser.parse_args()

    audio = subprocess.check_output(["sox", "-R", *SPEECH, "-r", "16k", "-t", "s16", "-"])
    spot = [options.program, "spot", "--format=json", *(f"-k{word}" for word in WORDS), "-"]
    lines = subprocess.check_output(spot, input=audio).splitlines()
    expected = Counter(json.loads(line)["keyword"] for line in lines)

    serve = [options.program, "serve", "--port=0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            port = int(re.findall(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[0])
            began = time.monotonic()
            waits = [index / options.streams / 2 for index in range(options.streams)]
            results = await asyncio.gather(
                *(stream(port, audio, options.chunk_ms, w) for w in waits)
            )
            elapsed = time.monotonic() - began
            status = Path(f"/proc/{server.pid}/status").read_text()
        finally:
            server.terminate()
        usage = os.wait4(server.pid, 0)[2]

    lost = sum((expected - Counter(name for name, _ in heard)).total() for heard in results)
    delays = [delay * 1000 for heard in results for _, delay in heard]
    seconds = len(audio) / BYTES_PER_MS / 1000
    peak_kb = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    print(f"{options.streams} streams of {seconds:.1f} s took {elapsed:.1f} s")
    print(f"detections: {len(delays)} of {expected.total() * options.streams}, {lost} lost")
    print(f"delay: median {statistics.median(delays):.1f} ms, worst {max(delays):.1f} ms")
    print(f"server: {peak_kb / 1000:.1f} MB at most, ", end="")
    print(f"{(usage.ru_utime + usage.ru_stime) / seconds:.0%} of a core")
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
