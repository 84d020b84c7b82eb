// For tests that run the program or need files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cochlet::test {

using Path = std::filesystem::path;

/// A new folder that is removed with this object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  /// The path of `name`, with the folders above it made.
  Path operator/(const Path& name) const;
  Path write(const Path& name, std::string_view contents) const;  // NOLINT(*-use-nodiscard)

 private:
  Path path_;
};

struct Outcome {
  int status;  ///< 128 plus the signal, if one ended it.
  std::string out;
  std::string err;
};

/// Runs the program, with `input` on a pipe as its standard input.
Outcome run(const std::vector<std::string>& arguments, std::string_view input = {});
/// Runs a shell script, in which `cochlet` is the program and $1, $2... are `arguments`.
Outcome shell(const std::string& script, const std::vector<std::string>& arguments = {},
              std::string_view input = {});

std::string read_text(const Path& path);
std::vector<std::string> lines_of(std::string_view text);
/// The value of the first `key` in JSON as the program writes it, or throws. Strings lose their
/// quotes but keep their escapes.
std::string json_text(std::string_view json, std::string_view key);
double json_number(std::string_view json, std::string_view key);

/// A path in the folder that COCHLET_CORPUS names. Tag the test [corpus], and it is skipped if
/// there is none.
Path corpus(const Path& part);
/// A person saying "Front_Left", "Rear_Right" and so on, at 48 kHz, from alsa-utils.
Path alsa_speech(const std::string& name);

}  // namespace cochlet::test
