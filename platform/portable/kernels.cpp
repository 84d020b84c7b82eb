#include "kernels.hpp"

namespace cochlet::kernels {

void multiply(const Matrix& matrix, const std::int8_t* input, std::int32_t* sums) {
  reference::multiply(matrix, input, sums);
}

void depthwise(const std::int8_t* weights, const Taps& taps, std::int8_t* output) {
  reference::depthwise(weights, taps, output);
}

}  // namespace cochlet::kernels
