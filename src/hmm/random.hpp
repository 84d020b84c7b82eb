#pragma once

#include <cmath>
#include <numbers>
#include <random>

#include "tables.hpp"

namespace cochlet::hmm {

/// The standard fixes its generators' output but not its distributions', so these are our own.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }
  std::size_t below(std::size_t limit) { return bits_() % limit; }
  double exponential() { return -std::log(1 - uniform()); }
  /// Jöhnk's method, for a shape of at most 1.
  double gamma_below_one(double shape) {
    for (;;) {
      const double x = std::pow(uniform(), 1 / shape);
      const double y = std::pow(uniform(), 1 / std::max(1 - shape, 0.0));
      if (x + y <= 1 && x + y > 0) return exponential() * x / (x + y);
    }
  }
  double normal() {
    const double radius = std::sqrt(2 * exponential());
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  /// An index, as likely as its weight.
  std::size_t choose(std::span<const double> weights) {
    double left = uniform() * total_of(weights);
    std::size_t chosen = 0;
    for (std::size_t index = 0; index < weights.size() && left >= 0; ++index) {
      if (weights[index] > 0) chosen = index;
      left -= weights[index];
    }
    return chosen;
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace cochlet::hmm
