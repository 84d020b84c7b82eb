import re
import shutil
from xml.etree import ElementTree

import pytest
from support import BOTH_WORDS, LEFT, cochlet, left_then_right, sox, spot


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    return left_then_right(tmp_path_factory.mktemp("speech") / "speech.wav")


class Figure:
    def __init__(self, path):
        self.root = ElementTree.parse(path).getroot()
        labels = self.root.findall("{*}text")
        self.texts = [label.text for label in labels]
        self.ticks = {
            float(label.text[:-2]): float(label.get("x"))
            for label in labels
            if re.fullmatch(r"[\d.]+ s", label.text)
        }

    def seconds_at(self, x):
        (first, left), *_, (last, right) = sorted(self.ticks.items())
        return first + (x - left) / (right - left) * (last - first)

    def spans(self, kind):
        marks = self.root.findall(f"*[@class='{kind}']")
        edges = [(float(m.get("x")), float(m.get("x")) + float(m.get("width"))) for m in marks]
        return [(self.seconds_at(left), self.seconds_at(right)) for left, right in edges]


def plot(folder, *arguments):
    result = cochlet("plot", "-o", folder / "plot.svg", *arguments)
    assert result.returncode == 0, result.stderr
    return Figure(folder / "plot.svg")


def spans_of(detections):
    return [pytest.approx((hit["start"], hit["end"]), abs=0.01) for hit in detections]


def test_detections_are_drawn_where_spot_finds_them(speech, tmp_path):
    assert plot(tmp_path, speech).spans("detection") == spans_of(spot(speech))


def test_the_path_leaves_a_words_states_where_the_word_ends(tmp_path):
    figure = plot(tmp_path, "-k", "left", LEFT)
    lane = figure.root.find("*[@class='path']").get("d")
    times = [figure.seconds_at(float(x)) for x in re.findall(r"[ML]([\d.]+)", lane)]
    (hit,) = spot("-k", "left", LEFT)
    assert max(time for time in times if time < hit["end"] + 0.05) == pytest.approx(
        hit["end"], abs=0.05
    )


def test_the_spectrogram_is_brightest_at_a_tones_time_and_band(tmp_path):
    sox(
        "-n", tmp_path / "tone.wav", "synth", "0.5", "sine", "1000", "vol", "0.5", "pad", "1", "0.5"
    )
    brightest = plot(tmp_path, tmp_path / "tone.wav").root.find("{*}svg")[-1].get("d")
    column, rows_down, length = map(int, re.match(r"m(\d+) (\d+)h(\d+)", brightest).groups())
    assert column / 40 == pytest.approx(1, abs=0.06)
    assert length / 40 == pytest.approx(0.5, abs=0.06)
    assert 31 - rows_down in (10, 11)


def test_a_word_under_its_threshold_is_a_near_miss(speech, tmp_path):
    figure = plot(tmp_path, *BOTH_WORDS, "--threshold", "1", speech)
    assert figure.spans("detection") == []
    assert all(span in figure.spans("near-miss") for span in spans_of(spot(*BOTH_WORDS, speech)))


def test_from_and_to_choose_a_part_and_keep_the_files_times(speech, tmp_path):
    figure = plot(tmp_path, *BOTH_WORDS, "--from", "1.6", "--to", "2.8", speech)
    assert (min(figure.ticks), max(figure.ticks)) == (1.6, 2.8)
    assert figure.spans("detection") == spans_of(spot(*BOTH_WORDS, speech)[1:])


def test_a_long_file_makes_a_small_figure_that_counts_every_detection(speech, tmp_path):
    sox(speech, tmp_path / "long.wav", "repeat", "199")
    figure = plot(tmp_path, tmp_path / "long.wav")
    count = len(spot(tmp_path / "long.wav"))
    assert any(text.startswith(f"commands: {count} detections") for text in figure.texts)
    assert max(figure.ticks) > 500
    assert (tmp_path / "plot.svg").stat().st_size < 500_000


def test_a_files_name_stays_text(speech, tmp_path):
    name = '<b>&amp; "é".wav'
    assert name in plot(tmp_path, shutil.copy(speech, tmp_path / name)).texts


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [(["--from", "9"], 1, "s long"), (["--from", "2", "--to", "1"], 2, "after --from")],
)
def test_an_empty_part_is_refused(speech, tmp_path, arguments, status, cause):
    result = cochlet("plot", "-o", tmp_path / "plot.svg", *arguments, speech)
    assert result.returncode == status
    assert cause in result.stderr
    assert not (tmp_path / "plot.svg").exists()


def test_the_plot_does_not_replace_its_recording(speech):
    assert cochlet("plot", "-o", speech, speech).returncode == 2
    assert speech.read_bytes().startswith(b"RIFF")


def test_a_damaged_file_is_drawn_as_far_as_it_goes(speech, tmp_path):
    (tmp_path / "cut.wav").write_bytes(speech.read_bytes()[:50_001])
    result = cochlet("plot", "-k", "left", "-o", tmp_path / "plot.svg", tmp_path / "cut.wav")
    assert result.returncode == 1
    assert "cut.wav" in result.stderr
    assert len(Figure(tmp_path / "plot.svg").spans("detection")) == 1
