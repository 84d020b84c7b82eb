// Emissions as the engine uses them: a block of frames at a time, under every unit. A unit is a row
// of the emission's tables.
#pragma once

#include <cochlet/hmm/host/model.hpp>
#include <memory>

#include "simd.hpp"

namespace cochlet::hmm {

struct Block {
  const Sequence& sequence;
  std::size_t first;
  std::size_t count;

  [[nodiscard]] const double* frame(std::size_t index) const {
    return sequence.frames[first + index].data();
  }
};

class Emitter {
 public:
  explicit Emitter(std::size_t units) : units_(units) {}
  virtual ~Emitter() = default;

  [[nodiscard]] std::size_t units() const { return units_; }
  /// Of the rows below, which are padded with impossible units.
  [[nodiscard]] std::size_t width() const { return padded(units_); }

  /// Writes a row of log-likelihoods for each frame.
  virtual void log_scores(Block block, double* rows) const = 0;
  /// Writes rows of likelihoods, each divided so that none is above 1. Returns the log of all that
  /// was divided out.
  virtual double scores(Block block, double* rows) const;

  /// The sufficient statistics are this many sums.
  [[nodiscard]] virtual std::size_t statistics_size() const = 0;
  /// Adds frames to them, given a row of the units' posteriors for each.
  virtual void accumulate(Block block, const double* rows, double* statistics) const = 0;

 private:
  std::size_t units_;
};

/// Turns `count` padded rows of logs into what `Emitter::scores` writes and returns.
double exponentiate(double* rows, std::size_t count, std::size_t width);

std::unique_ptr<Emitter> make_emitter(const Model& model);

}  // namespace cochlet::hmm
