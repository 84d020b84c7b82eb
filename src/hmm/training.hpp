// The parts of learning.
#pragma once

#include <cochlet/hmm/host/learning.hpp>
#include <exception>

#include "compiled.hpp"

namespace cochlet::hmm {

/// The data, and what follows from it and the options alone. Throws if either is wrong.
struct Training {
  Training(const Model& model, std::span<const Sequence> data, const FitOptions& choices);

  std::span<const Sequence> sequences;
  FitOptions options;
  std::vector<double> means;  ///< Of each value of a frame.
  std::vector<double> variances;
  std::vector<double> floors;  ///< Empty if variances are not learned.
};

/// The E step. `weights` is empty, or has one for each sequence.
Statistics expect(const Compiled& compiled, std::span<const Sequence> sequences,
                  std::span<const double> weights = {});
/// The E step's log-likelihood and counts of frames, without its sums.
Statistics measure(const Compiled& compiled, std::span<const Sequence> sequences);
/// The M step.
void maximise(Model& model, const Statistics& statistics, const Training& training);
/// Gives the model fresh values, and one Gaussian a state. Its zeros stay.
void initialise(Model& model, const Training& training, Random& random, std::size_t attempt);

/// Adds frames to the emitter's statistics, each wholly to the unit given for it.
void add_known_units(const Emitter& emitter, const Sequence& sequence,
                     std::span<const std::size_t> units, std::vector<double>& statistics);

/// Runs `work(index, lattice)` on all cores, and hands each result to `gather` in the order of the
/// indices, so that sums do not depend on the threads. `lattice` is the thread's room to work in.
template <class Work, class Gather>
void gather_in_order(std::size_t count, Work work, Gather gather) {
  std::exception_ptr failure;
#pragma omp parallel if (count > 1)
  {
    Matrix lattice;
#pragma omp for ordered schedule(dynamic)
    for (std::size_t index = 0; index < count; ++index) {
      decltype(work(index, lattice)) result{};
      std::exception_ptr thrown;
      try {
        result = work(index, lattice);
      } catch (...) {
        thrown = std::current_exception();
      }
#pragma omp ordered
      {
        if (!failure) failure = thrown;
        if (!failure) gather(index, result);
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cochlet::hmm
