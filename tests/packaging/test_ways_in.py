"""Builds the examples in the docs outside the checkout, by each way of getting the library."""

import re
import shutil
import zipfile

import emulator
import pytest
from emulator import PROGRAM, ROOT, execute

DOCS = "".join((ROOT / "docs" / name).read_text() for name in ("firmware.md", "api.md"))
BLOCKS = re.findall(r"^```\w+\n(.*?)^```", DOCS, re.MULTILINE | re.DOTALL)
FIND_PACKAGE = "find_package(cochlet 0.1 REQUIRED)\n"


def example(start):
    (block,) = (block for block in BLOCKS if block.startswith(start))
    return block


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(example("# CMakeLists.txt"))
    (folder / "spot.cpp").write_text(example("// spot.cpp"))
    (folder / "spot.c").write_text(example("/* spot.c"))
    emulator.to_raw(emulator.SPEECH, folder / "speech.raw")
    return folder


def get_cochlet_by(project, lines):
    path = project / "CMakeLists.txt"
    assert FIND_PACKAGE in path.read_text()
    path.write_text(path.read_text().replace(FIND_PACKAGE, lines))


def build_and_spot(project, *options):
    execute("cmake", "-B", "build", *options, cwd=project)
    execute("cmake", "--build", "build", cwd=project)
    for program in ("spot_cpp", "spot_c"):
        words = execute("sh", "-c", f"build/{program} < speech.raw", cwd=project).split()
        assert set(words) == {"left", "right"}


def assert_only_the_device_library_was_built(project):
    assert [path.name for path in project.glob("build/**/*.a")] == ["libcochlet.a"]
    cache = (project / "build/CMakeCache.txt").read_text()
    assert not re.search("CLI11|Eigen|Catch2|fmt_DIR", cache)


def test_the_installed_package_spots_a_word(project, tmp_path):
    prefix = tmp_path / "prefix"
    execute("cmake", "--install", PROGRAM.parent, "--prefix", prefix)
    (project / "enrol.cpp").write_text(example("// enrol.cpp"))
    (project / "hmm.cpp").write_text(
        "#include <cochlet/hmm/host/learning.hpp>\nint main() { cochlet::hmm::left_to_right(3); }\n"
    )
    with (project / "CMakeLists.txt").open("a") as lists:
        lists.write(
            "add_library(enrol OBJECT enrol.cpp)\n"
            "target_link_libraries(enrol cochlet::cochlet)\n"
            "cochlet_export_model(enrol encoder.hpp encoder)\n"
            "find_package(cochlet REQUIRED COMPONENTS hmm)\n"
            "add_executable(hmm hmm.cpp)\n"
            "target_link_libraries(hmm cochlet::hmm)\n"
        )
    build_and_spot(project, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_the_debian_package_spots_a_word(project, tmp_path):
    execute("cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("cochlet_*.deb")
    assert "libsndfile" in execute("dpkg-deb", "--field", package, "Depends")
    execute("dpkg-deb", "--extract", package, tmp_path / "root")
    build_and_spot(project, f"-DCMAKE_PREFIX_PATH={tmp_path / 'root/usr'}")


def test_fetch_content_from_a_git_url_spots_a_word(project, tmp_path):
    repository = tmp_path / "repository"
    for folder in ("cmake", "include", "platform", "scripts", "src"):
        shutil.copytree(ROOT / folder, repository / folder)
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    execute(*git, "init", "--initial-branch=main")
    execute(*git, "add", ".")
    execute(*git, "commit", "--no-gpg-sign", "--message=All")

    get_cochlet_by(project, example("include(FetchContent)"))
    url = f"-DCOCHLET_URL={repository.as_uri()}"
    build_and_spot(project, url, f"-DCOCHLET_EXECUTABLE={PROGRAM}")
    assert_only_the_device_library_was_built(project)


def test_add_subdirectory_builds_for_a_chip_without_optimisation(project):
    (project / "cochlet").symlink_to(ROOT)
    get_cochlet_by(project, example("add_subdirectory"))
    options = [f"--toolchain={ROOT / 'toolchains/m0plus.cmake'}", "-DCMAKE_BUILD_TYPE=Debug"]
    options += ["-DCMAKE_EXE_LINKER_FLAGS=--specs=nosys.specs", f"-DCOCHLET_EXECUTABLE={PROGRAM}"]
    execute("cmake", "-B", "build", *options, cwd=project)
    execute("cmake", "--build", "build", cwd=project)
    assert "cochlet_push" in emulator.symbols(project / "build/spot_c")
    assert_only_the_device_library_was_built(project)


def test_the_arduino_library_links_from_old_c_and_old_cpp(tmp_path):
    variant = "cortex-m4/fpv4-sp-d16-softfp"
    execute(ROOT / "scripts/make-arduino-library", tmp_path, variant)
    zipfile.ZipFile(tmp_path / "Cochlet.zip").extractall(tmp_path)
    library = tmp_path / "Cochlet"
    assert re.search(r"^version=\d", (library / "library.properties").read_text(), re.MULTILINE)

    (tmp_path / "main.c").write_text(
        '#include <Cochlet.h>\n#include "wake_word.h"\n'
        "static char memory[WAKE_WORD_SPOTTER_BYTES];\n"
        "int main(void) { cochlet_spotter* spotter;\n"
        "  return cochlet_open(&spotter, memory, sizeof memory, wake_word, sizeof wake_word, 0);\n"
        "}\n"
    )
    flags = ["-mthumb", "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=softfp", "-Werror"]
    flags += [f"-I{library}/src", f"-I{library}/examples/WakeWord", "--specs=nosys.specs"]
    archive = [
        "-Wl,--whole-archive",
        f"-L{library}/src/{variant}",
        "-lcochlet",
        "-Wl,--no-whole-archive",
    ]
    for language in (["-xc", "-std=gnu99"], ["-xc++", "-std=gnu++11", "-fno-exceptions"]):
        # The C driver links no C++ library.
        execute("arm-none-eabi-gcc", *flags, *language, "main.c", *archive, cwd=tmp_path)
