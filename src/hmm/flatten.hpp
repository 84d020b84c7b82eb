#pragma once

#include "whitening.hpp"

namespace cochlet::hmm {

/// Any model as the first-order HMM of one chain that it is equal to, for the device's classes.
struct Flattened {
  static constexpr std::size_t kMaxStates = 1024;

  /// Throws past that many states.
  explicit Flattened(const Model& model);

  std::vector<double> start;
  std::vector<Matrix> transitions;  ///< One for each input.
  std::vector<double> end;
  States labels;  ///< For each state, the state of each of the model's chains.
  States units;   ///< For each state, its row of the emission's tables under the first input.
  std::size_t units_per_input = 0;
  Emission emission;  ///< Never `Observed`.
};

}  // namespace cochlet::hmm
