// The little linear algebra that training needs. Eigen is behind it, in one translation unit.
#pragma once

#include <cochlet/features/features.hpp>
#include <span>
#include <vector>

namespace cochlet::train {

/// Row after row. A row is a frame, a Gaussian or a layer's output.
struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<float> values;

  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  float* operator[](std::size_t row) { return values.data() + row * columns; }
  const float* operator[](std::size_t row) const { return values.data() + row * columns; }
};

/// result += a x b, with either one transposed as the name says.
void add_product(const Matrix& a, const Matrix& b, Matrix& result);
void add_product_with_transpose(const Matrix& a, const Matrix& b, Matrix& result);
void add_transpose_product(const Matrix& a, const Matrix& b, Matrix& result);

/// inputs x weights transposed, with `biases` added to every row.
Matrix affine(const Matrix& inputs, const Matrix& weights, const Matrix& biases);

/// Turns scores into probabilities.
void softmax(std::span<float> scores);

/// Turns each log odds into a probability.
void sigmoid(std::span<float> log_odds);

/// Sets all the singular values to about 1.
void orthogonalise(Matrix& matrix);

/// Features as vectors of length 1.
Matrix to_matrix(std::span<const Features> features);

inline float dot(const float* a, const float* b, std::size_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

inline void add_scaled(const float* source, float scale, std::size_t count, float* __restrict sum) {
  for (std::size_t i = 0; i < count; ++i) sum[i] += scale * source[i];
}

}  // namespace cochlet::train
