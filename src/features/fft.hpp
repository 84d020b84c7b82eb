// All that the front end knows of KissFFT.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cochlet::fft {

inline constexpr std::size_t kPoints = 256;

template <class Scalar>
struct Complex {
  Scalar r;
  Scalar i;
};

template <class Scalar>
using Points = std::array<Complex<Scalar>, kPoints>;

/// Where input `index` goes: its base-4 digits reversed. That order lets the FFT work in place.
constexpr std::size_t input_slot(std::size_t index) {
  return (index & 3U) << 6U | (index & 12U) << 2U | (index & 48U) >> 2U | index >> 6U;
}

void transform(Points<float>& points);
/// Also divides by `kPoints`. The inputs' parts are within 14 bits and a sign.
void transform(Points<std::int16_t>& points);

}  // namespace cochlet::fft
