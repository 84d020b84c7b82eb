// Brings a 32 or 48 kHz microphone down to 16 kHz.
//
//     spotter.push(decimator.process(block), on_detection);
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace cochlet {

/// Flat to 6 kHz, and at least 50 dB down from 10 kHz. It delays the sound by half a millisecond.
class Decimator {
 public:
  enum class Rate : std::uint8_t { k16kHz = 1, k32kHz = 2, k48kHz = 3 };

  constexpr Decimator() = default;
  explicit constexpr Decimator(Rate rate) : rate_(rate) {}

  /// Overwrites the front of `samples` with the result, and returns that part. Block sizes make no
  /// difference.
  std::span<std::int16_t> process(std::span<std::int16_t> samples);
  [[nodiscard]] std::size_t factor() const { return static_cast<std::size_t>(rate_); }

 private:
  template <std::size_t Factor>
  std::size_t decimate(std::span<std::int16_t> samples);

  std::array<std::int16_t, 144> pending_{};
  std::size_t filled_ = 0;  ///< None until the first sample.
  Rate rate_ = Rate::k16kHz;
};

}  // namespace cochlet
