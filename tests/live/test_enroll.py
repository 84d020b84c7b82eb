from support import COCHLET, LEFT, PIPES, json_lines, keywords, sox, spot
from virtual_microphone import VirtualMicrophone

PHRASE = "/usr/share/sounds/alsa/Front_Center.wav"
# Data to a command and to a folder's name, never syntax.
NAME = "../$(é); *"


def take(path, tempo, pause):
    sox(PHRASE, path, "tempo", str(tempo), "pad", str(pause), "0")
    return path


def test_a_keyword_enrolled_at_the_microphone_is_then_heard_there(tmp_path):
    takes = [take(tmp_path / f"{tempo}.wav", tempo, 1) for tempo in [0.95, 1.05, 1.1]]
    sox(*takes, tmp_path / "takes.wav")
    model = tmp_path / "mine.cochlet"
    with VirtualMicrophone(rate=48000, channels=2) as microphone:
        enroll = microphone.start([COCHLET, "enroll", "-k", NAME, "-o", model], **PIPES)
        assert "(1 of 3)" in enroll.stderr.readline()
        microphone.play(tmp_path / "takes.wav")
        messages = enroll.communicate(timeout=30)[1]
        assert enroll.returncode == 0, messages
        assert "from 3 takes" in messages
        assert spot("-m", model, LEFT) == []

        options = ["--format", "json", "--seconds", "3", "--exec", "printf '[%s]'"]
        command = [COCHLET, "listen", "-m", model, "--save", tmp_path / "clips", *options]
        listen = microphone.start(command, **PIPES)
        listen.stderr.readline()
        microphone.play(PHRASE)
        output, messages = listen.communicate(timeout=30)
    assert keywords(json_lines(output)) == [NAME]
    assert messages == f"[{NAME}]"
    assert keywords(spot("-m", model, tmp_path / "clips")) == [NAME]
