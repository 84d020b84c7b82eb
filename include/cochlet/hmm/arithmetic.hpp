// The number systems that the recursions run in. Each holds a probability as a `Value`, and offers
// the same few operations on it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace cochlet::hmm {

/// For tables that the compiler works out.
constexpr double natural_log(double value) {
  if (!(value > 0)) return -std::numeric_limits<double>::infinity();
  double twos = 0;
  for (; value < 0.7; --twos) value *= 2;
  for (; value > 1.4; ++twos) value /= 2;
  const double ratio = (value - 1) / (value + 1);
  double series = 0;
  for (int odd = 21; odd > 0; odd -= 2) series = series * ratio * ratio + 2.0 / odd;
  return twos * std::numbers::ln2 + series * ratio;
}

/// Natural logs in steps of 1/256, for cores without an FPU. A sum is within 0.015 of the true log.
struct IntegerLog {
  using Value = std::int32_t;
  using Logs = IntegerLog;     ///< The system in which its emissions work out their logs.
  using Total = std::int64_t;  ///< A log-likelihood, in the same steps.

  static constexpr Value kNat = 256;
  static constexpr Value kOne = 0;
  /// Far enough from the type's limit that a product of several zeros does not overflow.
  static constexpr Value kZero = -(1 << 28);
  static constexpr Total kImpossible = std::numeric_limits<Total>::min();
  /// A term this far below a sum leaves it as it is.
  static constexpr Value kReach = 1512;

  static constexpr bool is_zero(Value a) { return a < kZero / 2; }
  static constexpr Value times(Value a, Value b) { return a + b; }
  static constexpr Value over(Value a, Value b) { return is_zero(a) ? kZero : a - b; }

  // A fourth power stands in for log(1 + exp(-gap)): it needs no table, so it vectorises.
  static constexpr Value plus(Value a, Value b) {
    const Value rise = std::max<Value>(b - a, 0);
    const Value larger = a + rise;
    const Value closeness = std::max<Value>(kReach + (b - a) - 2 * rise, 0);
    const Value square = (closeness * closeness * 194) >> 16;
    return larger + ((square * square + (1 << 17)) >> 18);
  }

  static constexpr Total log_of(Value a) { return a; }
  static constexpr Value from_log(double nats) {
    constexpr double kLimit = kZero / (2.0 * kNat);
    return nats <= kLimit ? kZero : static_cast<Value>(nats * kNat + (nats < 0 ? -0.5 : 0.5));
  }
  static constexpr Value from_probability(double probability) {
    return from_log(natural_log(probability));
  }
  static constexpr double to_nats(Total total) {
    return total == kImpossible ? -std::numeric_limits<double>::infinity()
                                : static_cast<double>(total) / kNat;
  }
};

/// What the two floating-point systems share: a log-likelihood is a double, in nats.
struct FloatingTotal {
  using Total = double;
  static constexpr Total kImpossible = -std::numeric_limits<double>::infinity();
  static constexpr double to_nats(Total total) { return total; }
};

/// Natural logs in floating point. They cannot underflow, and Viterbi needs only their sums.
template <class Real>
struct FloatLog : FloatingTotal {
  using Value = Real;
  using Logs = FloatLog;

  static constexpr Value kOne = 0;
  static constexpr Value kZero = -std::numeric_limits<Real>::infinity();

  static constexpr bool is_zero(Value a) { return !(a > kZero); }
  static constexpr Value times(Value a, Value b) { return a + b; }
  static constexpr Value over(Value a, Value b) { return a - b; }
  static Value plus(Value a, Value b) {
    const Value larger = std::max(a, b);
    const Value smaller = std::min(a, b);
    return smaller > larger - 40 ? larger + std::log1p(std::exp(smaller - larger)) : larger;
  }

  static constexpr Total log_of(Value a) { return static_cast<Total>(a); }
  static constexpr Value from_log(double nats) { return static_cast<Value>(nats); }
  static constexpr Value from_probability(double probability) {
    return from_log(natural_log(probability));
  }
};

/// Plain probabilities, rescaled at every frame. The fastest for sums where there is an FPU,
/// but a path that falls too far behind underflows for good: left-to-right models want logs.
template <class Real>
struct Scaled : FloatingTotal {
  using Value = Real;
  using Logs = FloatLog<Real>;

  static constexpr Value kOne = 1;
  static constexpr Value kZero = 0;

  static constexpr bool is_zero(Value a) { return !(a > kZero); }
  static constexpr Value times(Value a, Value b) { return a * b; }
  static constexpr Value over(Value a, Value b) { return a / b; }
  static constexpr Value plus(Value a, Value b) { return a + b; }

  static Total log_of(Value a) { return static_cast<Total>(std::log(a)); }
  static Value from_log(double nats) { return static_cast<Value>(std::exp(nats)); }
  static constexpr Value from_probability(double probability) {
    return static_cast<Value>(probability);
  }
};

}  // namespace cochlet::hmm
