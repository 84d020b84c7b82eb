// Each platform's header defines, in namespace `tuned`:
//
//   kRowsAtOnce
//   multiply<Columns>(matrix, input, sums), for a positive multiple of kRowsAtOnce rows
//   depthwise(weights, taps, output)
//   pointwise(matrix, input, current), if it also defines COCHLET_TUNED_POINTWISE
//   differences(samples, eights, output), if it also defines COCHLET_TUNED_DIFFERENCES
//
// The compiler's own macros choose, so any build system that sets -mcpu gets the right one.
#include "kernels.hpp"

#include "target.hpp"

#if defined(__x86_64__)
#include "../platform/x86/kernels.hpp"
#elif defined(__aarch64__)
#include "../platform/aarch64/kernels.hpp"
#elif defined(__ARM_FEATURE_MVE)
#include "../platform/cortex_m/helium_kernels.hpp"
#elif defined(__ARM_FEATURE_SIMD32) && defined(__thumb2__)
#include "../platform/cortex_m/dsp_kernels.hpp"
#elif defined(__thumb__) && !defined(__thumb2__) && __ARM_ARCH >= 6
#include "../platform/cortex_m/thumb1_kernels.hpp"
#else
#include "../platform/portable/kernels.hpp"
#endif

namespace cochlet::kernels {
namespace {

template <std::size_t Columns>
void multiply_in_groups(const Matrix& matrix, const std::int8_t* input, std::int32_t* sums) {
  const std::size_t left_over = matrix.rows % tuned::kRowsAtOnce;
  tuned::multiply<Columns>({matrix.weights, matrix.biases, matrix.rows - left_over, Columns}, input,
                           sums);
  if (left_over == 0) return;
  const std::size_t first = matrix.rows - tuned::kRowsAtOnce;  // This group overlaps the last.
  tuned::multiply<Columns>(
      {matrix.weights + first * Columns, matrix.biases + first, tuned::kRowsAtOnce, Columns}, input,
      sums + first);
}

// The MFCCs' small cosine transform is not worth a third unrolled kernel in a chip's flash.
constexpr bool kTunes32Columns = sizeof(void*) > 4;

}  // namespace

void multiply(const Matrix& matrix, const std::int8_t* input, std::int32_t* sums) {
  if (matrix.rows >= tuned::kRowsAtOnce && target::is_present()) {
    if (matrix.columns == 64) return multiply_in_groups<64>(matrix, input, sums);
    if (matrix.columns == 48) return multiply_in_groups<48>(matrix, input, sums);
    if constexpr (kTunes32Columns) return multiply_in_groups<32>(matrix, input, sums);
  }
  reference::multiply(matrix, input, sums);
}

void pointwise(const Matrix& matrix, const std::int8_t* input, std::int8_t* current) {
#ifdef COCHLET_TUNED_POINTWISE
  tuned::pointwise(matrix, input, current);
#else
  std::array<std::int32_t, Encoder::kChannels> sums;
  multiply(matrix, input, sums.data());
  target::vectorised([&] { reference::add_rectified(sums.data(), current); });
#endif
}

void differences(const std::int16_t* samples, std::size_t count, std::int16_t* output) {
  std::size_t done = 0;
#ifdef COCHLET_TUNED_DIFFERENCES
  tuned::differences(samples, count / 8, output);
  done = count / 8 * 8;
#endif
  target::vectorised([=] { reference::differences(samples + done, count - done, output + done); });
}

void depthwise(const std::int8_t* weights, const Taps& taps, std::int8_t* output) {
  if (!target::is_present()) return reference::depthwise(weights, taps, output);
  tuned::depthwise(weights, taps, output);
}

}  // namespace cochlet::kernels
