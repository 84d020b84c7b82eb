// Learning a model's parameters. Results do not depend on the number of threads.
#pragma once

#include <cochlet/hmm/host/model.hpp>

namespace cochlet::hmm {

struct FitOptions {
  /// The most passes over the data, for each start and each size of mixture.
  std::size_t iterations = 100;
  /// Stop when a pass gains less than this many nats a frame.
  double tolerance = 1e-6;
  /// Added to every count of a start, transition, duration or symbol that the model allows.
  double smoothing = 0;
  /// No variance falls below this share of its feature's variance over all the data,
  double variance_floor = 1e-6;
  /// nor below this.
  double min_variance = 1e-9;
  bool learn_variances = true;
  bool learn_transitions = true;
  /// Mixtures are split (1, 2, 4, ...) and trained again until they have this many components.
  std::size_t components = 1;
  /// 0 goes on from the model's values. Otherwise the best of this many fresh starts is kept.
  std::size_t starts = 0;
  std::uint64_t seed = 0;
};

struct FitReport {
  /// Of the data, before each pass at the last size of mixture, and after the last pass.
  std::vector<double> log_likelihoods;
  bool converged = false;
  std::size_t frames = 0;
  /// Sequences that the model cannot produce, such as those too short to reach its end.
  std::size_t skipped = 0;
};

/// Baum-Welch, in parallel over the sequences. Zeros stay zero. Where sequences have labels, it
/// counts. Throws `Error` if the model can produce none of them.
FitReport fit(Model& model, std::span<const Sequence> sequences, const FitOptions& options = {});

}  // namespace cochlet::hmm
