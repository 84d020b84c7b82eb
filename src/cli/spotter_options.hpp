// The options that choose a model and set its spotter up.
#pragma once

#include <train/host_spotter.hpp>

#include "command.hpp"

namespace cochlet::cli {

inline constexpr const char* kDefaultModel = "commands";

struct SpotterOptions {
  std::string model = kDefaultModel;
  std::vector<std::string> keywords;
  std::optional<double> threshold;  ///< A confidence.
  std::string front_end = "float";

  /// -m, -k, --threshold and --front-end.
  void add_to(Command& command);
  /// The same, for commands that set the thresholds themselves.
  void add_without_threshold(Command& command);

  /// Loads the model. Give the result to a `train::HostSpotter` for each stream.
  [[nodiscard]] train::SpotterSetup load() const;
};

/// The model of a command that has no other argument, so that `-m` may be left out; and `-k`.
class ModelArgument {
 public:
  void add_to(Command& command);

  [[nodiscard]] std::string name() const;
  /// With `-k`, this is `load_stripped`.
  [[nodiscard]] train::ModelFile load() const;
  /// Without training notes, or keywords that `-k` does not name.
  [[nodiscard]] train::ModelFile load_stripped() const;

 private:
  std::string positional_;
  std::string option_;
  std::vector<std::string> keywords_;
};

/// The indices of `names` in the model's order, or all if there are no names. Case, and `_` or `-`
/// for a space, do not matter. Throws `UsageError`, with the choices, for an unknown name.
std::vector<std::size_t> find_keywords(const Model& model, std::span<const std::string> names);

}  // namespace cochlet::cli
