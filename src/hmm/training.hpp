// The parts of learning.
#pragma once

#include <cochlet/hmm/host/learning.hpp>

#include "engine.hpp"
#include "random.hpp"

namespace cochlet::hmm {

/// The data, and what follows from it and the options alone.
struct Training {
  Training(const Model& model, std::span<const Sequence> data, const FitOptions& choices);

  std::span<const Sequence> sequences;
  const FitOptions& options;
  std::vector<double> variances;  ///< Of each feature, for a Gaussian model.
  std::vector<double> floors;     ///< Empty if variances are not learned.
};

/// The E step.
Statistics expect(const Model& model, const Training& training);
/// The M step.
void maximise(Model& model, const Statistics& statistics, const Training& training);
/// Gives the model fresh values. Its shape and its zeros stay.
void initialise(Model& model, const Training& training, Random& random, bool is_first);

}  // namespace cochlet::hmm
