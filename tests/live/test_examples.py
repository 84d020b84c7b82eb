"""Runs the commands in docs/live.md."""

import re
import shlex

import pytest
from support import COCHLET, PIPES, ROOT, serving
from virtual_microphone import VirtualMicrophone

BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/live.md").read_text(), re.DOTALL)
EXAMPLES = "".join(BLOCKS).splitlines()


@pytest.fixture(scope="module")
def microphone():
    with VirtualMicrophone() as microphone:
        yield microphone


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_manuals_example_runs(example, microphone, tmp_path):
    words = shlex.split(example.replace("tests/", f"{ROOT}/tests/").replace("0.0.0.0", "127.0.0.1"))
    if words[1] == "serve":
        with serving(*words[2:]) as server:
            assert server.poll() is None
        return
    words += ["--seconds", "0.1"] if words[1] == "listen" else []
    command = [COCHLET if word == "cochlet" else word for word in words]
    program = microphone.start(command, cwd=tmp_path, **PIPES)
    messages = program.communicate(timeout=30)[1]
    assert program.returncode == 0, messages
