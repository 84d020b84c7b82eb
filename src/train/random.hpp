#pragma once

#include <cmath>
#include <cstdint>
#include <random>

namespace cochlet::train {

/// Seeded draws. The standard's distributions differ between libraries, so these are plain sums.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : engine_(seed * 0x9E3779B97F4A7C15U + stream) {}

  float between(float low, float high) {
    return low + (high - low) * static_cast<float>(engine_() >> 40U) * 0x1p-24F;
  }
  /// Even on a log scale.
  float ratio(float low, float high) { return low * std::pow(high / low, between(0, 1)); }
  bool chance(float probability) { return between(0, 1) < probability; }
  /// Bell-shaped, with a mean of 0 and a standard deviation of 1.
  float bell() {
    float sum = 0;
    for (int draw = 0; draw < 3; ++draw) sum += between(-1, 1);
    return sum;
  }
  std::size_t below(std::size_t count) { return engine_() % count; }
  template <class Items>
  const auto& pick(const Items& items) {
    return items[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace cochlet::train
