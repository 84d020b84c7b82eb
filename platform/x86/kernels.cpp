// AVX2 where the processor has it.
#include "kernels.hpp"

#include <immintrin.h>

namespace cochlet::kernels {
namespace {

[[gnu::target("avx2")]] __m128i load16(const void* bytes) {
  return _mm_loadu_si128(static_cast<const __m128i*>(bytes));
}

/// Sixteen columns of two rows in each register, and eight rows at a time.
template <std::size_t Columns>
[[gnu::target("avx2")]] void multiply_avx2(const Matrix& matrix, const std::int8_t* input,
                                           std::int32_t* sums) {
  constexpr std::size_t kParts = Columns / 16;
  // The byte multiply is unsigned x signed, and saturates. With weights offset by 128 it would
  // overflow, so it takes their magnitudes and the input takes their signs.
  __m256i inputs[kParts];
  for (std::size_t part = 0; part < kParts; ++part) {
    inputs[part] = _mm256_broadcastsi128_si256(load16(input + 16 * part));
  }
  const __m256i ones = _mm256_set1_epi16(1);
  for (std::size_t next = 0; next < matrix.rows; next += 8) {
    const std::size_t first = std::min(next, matrix.rows - 8);  // The last eight may overlap.
    __m256i partial[4] = {};
    for (std::size_t row = 0; row < 4; ++row) {
      for (std::size_t part = 0; part < kParts; ++part) {
        const std::int8_t* low = matrix.weights + (first + row) * Columns + 16 * part;
        const __m256i weights = _mm256_set_m128i(load16(low + 4 * Columns), load16(low));
        const __m256i pairs =
            _mm256_maddubs_epi16(_mm256_abs_epi8(weights), _mm256_sign_epi8(inputs[part], weights));
        partial[row] = _mm256_add_epi32(partial[row], _mm256_madd_epi16(pairs, ones));
      }
    }
    const __m256i dots = _mm256_hadd_epi32(_mm256_hadd_epi32(partial[0], partial[1]),
                                           _mm256_hadd_epi32(partial[2], partial[3]));
    const auto* biases = reinterpret_cast<const __m256i*>(matrix.biases + first);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(sums + first),
                        _mm256_add_epi32(dots, _mm256_loadu_si256(biases)));
  }
}

[[gnu::target("avx2"), gnu::flatten]] void depthwise_avx2(const std::int8_t* weights,
                                                          const Taps taps,
                                                          std::int8_t* __restrict output) {
  reference::depthwise(weights, taps, output);
}

}  // namespace

void multiply(const Matrix& matrix, const std::int8_t* input, std::int32_t* sums) {
  if (matrix.rows < 8 || !__builtin_cpu_supports("avx2")) {
    reference::multiply(matrix, input, sums);
  } else if (matrix.columns == 64) {
    multiply_avx2<64>(matrix, input, sums);
  } else if (matrix.columns == 48) {
    multiply_avx2<48>(matrix, input, sums);
  } else {
    multiply_avx2<32>(matrix, input, sums);
  }
}

void depthwise(const std::int8_t* weights, const Taps& taps, std::int8_t* output) {
  if (__builtin_cpu_supports("avx2")) {
    depthwise_avx2(weights, taps, output);
  } else {
    reference::depthwise(weights, taps, output);
  }
}

}  // namespace cochlet::kernels
