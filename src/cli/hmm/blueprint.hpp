#pragma once

#include "../command.hpp"
#include "observations.hpp"

namespace cochlet::cli {

/// The options that describe a model for `fit` to make.
struct Blueprint {
  std::size_t states = 0;
  std::string emission = "auto";
  std::string covariance = "diagonal";
  std::size_t lags = 0;
  std::size_t order = 1;
  std::size_t max_duration = 0;
  std::size_t reach = 0;
  std::size_t chains = 1;
  bool other_symbols = false;

  void add_to(Command& command);
  [[nodiscard]] Schema schema(std::vector<std::string> columns) const;
  /// Even probabilities and unit Gaussians, for what was read with that schema.
  [[nodiscard]] hmm::Model build(const Schema& schema) const;
  bool operator==(const Blueprint&) const = default;
};

}  // namespace cochlet::cli
