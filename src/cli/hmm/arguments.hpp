// What the `hmm` commands share.
#pragma once

#include <cochlet/hmm/host/model.hpp>
#include <host/files.hpp>

#include "commands.hpp"

namespace cochlet::cli {

hmm::Model load_hmm(const std::filesystem::path& path);
/// Throws `UsageError` if `output` is one of `inputs`.
void refuse_to_replace(const std::filesystem::path& output,
                       std::span<const std::filesystem::path> inputs);

/// Runs `work`, and puts the file's name before any error of the library.
template <class Work>
auto blaming(const std::filesystem::path& file, Work work) {
  try {
    return work();
  } catch (const hmm::Error& error) {
    throw host::FileError(file == "-" ? "standard input" : file, error.what());
  }
}

/// `--columns`.
struct ColumnsOption {
  std::string text;

  void add_to(Command& command);
  [[nodiscard]] std::vector<std::string> names() const;
};

/// `--method`, `--sweeps` and `--seed`.
struct MethodOptions {
  std::string method = "auto";
  std::size_t sweeps = hmm::Approximation{}.sweeps;
  std::size_t seed = 0;

  void add_to(Command& command);
  [[nodiscard]] hmm::Approximation approximation() const;
};

}  // namespace cochlet::cli
