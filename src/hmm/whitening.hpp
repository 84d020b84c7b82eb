#pragma once

#include <cochlet/hmm/host/model.hpp>

namespace cochlet::hmm {

/// One Gaussian's weighted log-density, as `peak` less the squared length of offsets + factors x.
/// Here x is the frames that it regresses on, oldest first, and then the frame.
struct Whitening {
  Whitening(const Gaussian& gaussian, std::size_t row);

  double peak;
  std::vector<double> offsets;
  /// For each offset: the factors of the past, then those of the frame up to its own dimension or,
  /// unless the covariance is full, that one alone.
  std::vector<std::vector<double>> factors;
};

}  // namespace cochlet::hmm
