"""Aligns transcribed speech to phones with PocketSphinx, for the encoder's training.

Reads `path<TAB>text` lines and writes `path<TAB>word phone start end<TAB>...` lines, with times in
hundredths of a second. A phone that does not begin its word has `+` in place of the word.
The phones of a word that the dictionary lacks are `?`. Recordings that cannot be aligned to their
text are left out.
"""

import argparse
import itertools
import string
import sys
from pathlib import Path

import soundfile
from pocketsphinx import Decoder

EXTRA_WORDS = {"snowboy": "S N OW B OY", "alexa": "AH L EH K S AH"}
LETTER_SOUNDS = "AH B K D EH F G HH IH JH K L M N OW P K R S T UW V W S IY Z"
GUESSED = "?"


def make_decoder() -> Decoder:
    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL", topn=2)
    for word, phones in EXTRA_WORDS.items():
        if decoder.lookup_word(word) is None:
            decoder.add_word(word, phones)
    return decoder


def known_name(decoder: Decoder, word: str) -> str:
    """Enters an unknown word letter by letter, which is enough to align the words around it."""
    if decoder.lookup_word(word) is not None:
        return word
    if decoder.lookup_word(word + GUESSED) is None:
        sounds = dict(zip(string.ascii_lowercase, LETTER_SOUNDS.split(), strict=True))
        letters = [letter for letter, _ in itertools.groupby(word) if letter in sounds]
        decoder.add_word(word + GUESSED, " ".join(sounds[letter] for letter in letters))
    return word + GUESSED


def decode(decoder: Decoder, pcm: bytes) -> None:
    decoder.start_utt()
    decoder.process_raw(pcm, full_utt=True)
    decoder.end_utt()


def align(decoder: Decoder, audio: Path, text: str) -> list[str]:
    pcm = soundfile.read(audio, dtype="int16")[0].tobytes()
    decoder.set_align_text(" ".join(known_name(decoder, word) for word in text.lower().split()))
    decode(decoder, pcm)
    decoder.set_alignment()
    decode(decoder, pcm)
    fields = []
    for word in decoder.get_alignment():
        name = word.name.split("(")[0]
        guessed = name.endswith(GUESSED)
        for phone in word:
            if phone.name != "SIL" and not phone.name.startswith("+"):
                sound = GUESSED if guessed else phone.name
                fields.append(f"{name} {sound} {phone.start} {phone.start + phone.duration}")
                name = "+"
    return fields


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that the paths are relative to")
    root = parser.parse_args().root
    decoder = make_decoder()
    for line in sys.stdin:
        path, text = line.rstrip("\n").split("\t")
        try:
            fields = align(decoder, root / path, text)
        except RuntimeError as error:
            print(f"{path}: {error}", file=sys.stderr)
            continue
        if fields:
            print(path, *fields, sep="\t", flush=True)


if __name__ == "__main__":
    main()
