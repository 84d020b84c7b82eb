#include "matrix.hpp"

#include <Eigen/Core>

namespace cochlet::train {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const RowMajor> view(const Matrix& matrix) {
  return {matrix.values.data(), static_cast<Eigen::Index>(matrix.rows),
          static_cast<Eigen::Index>(matrix.columns)};
}

Eigen::Map<RowMajor> view(Matrix& matrix) {
  return {matrix.values.data(), static_cast<Eigen::Index>(matrix.rows),
          static_cast<Eigen::Index>(matrix.columns)};
}

}  // namespace

void add_product(const Matrix& a, const Matrix& b, Matrix& result) {
  view(result).noalias() += view(a) * view(b);
}

void add_product_with_transpose(const Matrix& a, const Matrix& b, Matrix& result) {
  view(result).noalias() += view(a) * view(b).transpose();
}

void add_transpose_product(const Matrix& a, const Matrix& b, Matrix& result) {
  view(result).noalias() += view(a).transpose() * view(b);
}

Matrix affine(const Matrix& inputs, const Matrix& weights, const Matrix& biases) {
  Matrix result(inputs.rows, weights.rows);
  for (std::size_t row = 0; row < result.rows; ++row) std::ranges::copy(biases.values, result[row]);
  add_product_with_transpose(inputs, weights, result);
  return result;
}

void softmax(std::span<float> scores) {
  Eigen::Map<Eigen::ArrayXf> array(scores.data(), static_cast<Eigen::Index>(scores.size()));
  array = (array - array.maxCoeff()).exp();
  array *= 1 / array.sum();
}

void sigmoid(std::span<float> log_odds) {
  Eigen::Map<Eigen::ArrayXf> array(log_odds.data(), static_cast<Eigen::Index>(log_odds.size()));
  array = ((-array).exp() + 1).inverse();
}

// Five Newton-Schulz steps, with the coefficients of Jordan's Muon optimiser.
void orthogonalise(Matrix& matrix) {
  view(matrix) /= view(matrix).norm() + 1e-20F;
  for (int step = 0; step < 5; ++step) {
    Matrix gram(matrix.rows, matrix.rows);
    add_product_with_transpose(matrix, matrix, gram);
    Matrix polynomial(matrix.rows, matrix.rows);
    add_product(gram, gram, polynomial);
    view(polynomial) = 2.0315F * view(polynomial) - 4.775F * view(gram);
    Matrix next = matrix;
    view(next) *= 3.4445F;
    add_product(polynomial, matrix, next);
    matrix = std::move(next);
  }
}

Matrix to_matrix(std::span<const Features> features) {
  Matrix matrix(features.size(), kFeatureSize);
  for (std::size_t t = 0; t < features.size(); ++t) {
    for (std::size_t i = 0; i < kFeatureSize; ++i) {
      matrix[t][i] = static_cast<float>(features[t][i]) * (1.0F / Features::kLength);
    }
  }
  return matrix;
}

}  // namespace cochlet::train
