// The int8 loops that take most of the time. The build picks one implementation from platform/,
// and each gives the same bits as the plain ones in `reference`.
//
// Arrays are aligned to 4. Inputs are never -128.
#pragma once

#include <algorithm>
#include <array>
#include <cochlet/features/features.hpp>
#include <cstddef>
#include <cstdint>

namespace cochlet::kernels {

struct Matrix {
  const std::int8_t* weights;  ///< Row after row.
  const std::int32_t* biases;
  std::size_t rows;
  std::size_t columns;  ///< 32, 48 or 64.
};

using Taps = std::array<const std::int8_t*, Encoder::kTaps>;

/// sums = biases + weights x input.
void multiply(const Matrix& matrix, const std::int8_t* input, std::int32_t* sums);

/// Filters each of the encoder's channels over the frames in `taps`, rounding to +-127.
void depthwise(const std::int8_t* weights, const Taps& taps, std::int8_t* output);

namespace reference {

inline void multiply(const Matrix& matrix, const std::int8_t* input, std::int32_t* sums) {
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    const std::int8_t* weights = matrix.weights + row * matrix.columns;
    std::int32_t sum = matrix.biases[row];
    for (std::size_t i = 0; i < matrix.columns; ++i) sum += weights[i] * input[i];
    sums[row] = sum;
  }
}

inline void depthwise(const std::int8_t* weights, const Taps& taps, std::int8_t* output) {
  for (std::size_t channel = 0; channel < Encoder::kChannels; ++channel) {
    std::int32_t sum = 1 << (Encoder::kDepthwiseShift - 1);
    for (std::size_t tap = 0; tap < Encoder::kTaps; ++tap) {
      sum += weights[tap * Encoder::kChannels + channel] * taps[tap][channel];
    }
    output[channel] =
        static_cast<std::int8_t>(std::clamp(sum >> Encoder::kDepthwiseShift, -127, 127));
  }
}

}  // namespace reference
}  // namespace cochlet::kernels
