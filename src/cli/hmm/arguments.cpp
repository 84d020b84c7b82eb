#include "arguments.hpp"

#include <algorithm>
#include <cochlet/hmm/host/json.hpp>
#include <host/text.hpp>
#include <sstream>

namespace cochlet::cli {
namespace {

/// In the order of `Approximation::Method`.
const std::vector<std::string> kMethods = {"auto", "exact", "variational", "gibbs"};

}  // namespace

bool is_hmm_file(const std::filesystem::path& path) {
  return host::lower_case(path.extension()) == ".json";
}

hmm::Model load_hmm(const std::filesystem::path& path) {
  const std::vector<std::uint8_t> bytes = host::read_file(path, hmm::kMaxJsonBytes);
  return blaming(path, [&] {
    return hmm::from_json({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  });
}

void refuse_to_replace(const std::filesystem::path& output,
                       std::span<const std::filesystem::path> inputs) {
  for (const std::filesystem::path& input : inputs) {
    if (std::error_code ignored; std::filesystem::equivalent(input, output, ignored)) {
      throw UsageError(output.string() + ": this would replace a file that it is made from");
    }
  }
}

void ColumnsOption::add_to(Command& command) {
  command.option("--columns", "A,B...", &text, "The columns that make a frame, by name or from 1");
}

std::vector<std::string> ColumnsOption::names() const {
  std::vector<std::string> names;
  std::istringstream list(text);
  for (std::string name; std::getline(list >> std::ws, name, ',');) names.push_back(name);
  return names;
}

void MethodOptions::add_to(Command& command) {
  command.option("--method", "", &method, "For a factorial model").choices(kMethods);
  command.option("--sweeps", "N", &sweeps, "Over its chains, unless it is exact").range(1, 1e6);
  command.option("--seed", "N", &seed, "For random choices");
}

hmm::Approximation MethodOptions::approximation() const {
  const auto index = std::ranges::find(kMethods, method) - kMethods.begin();
  return {static_cast<hmm::Approximation::Method>(index), sweeps, seed};
}

}  // namespace cochlet::cli
