// The options that choose a model and set its spotter up.
#pragma once

#include <train/host_spotter.hpp>

#include "command.hpp"

namespace cochlet::cli {

struct SpotterOptions {
  std::string model = "commands";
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

/// The indices of `names` in the model's order, or all if there are no names. Case, and `_` or `-`
/// for a space, do not matter. Throws `UsageError`, with the choices, for an unknown name.
std::vector<std::size_t> find_keywords(const Model& model, std::span<const std::string> names);

}  // namespace cochlet::cli
