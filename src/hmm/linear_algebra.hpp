// What the library needs of Eigen, for small symmetric matrices.
#pragma once

#include <cochlet/hmm/host/model.hpp>

namespace cochlet::hmm {

/// The lower triangle L with L L' = `covariance`. It is empty unless that is positive definite.
Matrix cholesky(const Matrix& covariance);
/// The inverse of that triangle.
Matrix whitener(const Matrix& covariance);
/// An X with `gram` X = `right`. Directions that `gram` knows nothing of get zero.
Matrix solve(const Matrix& gram, const Matrix& right);
/// The likeliest covariance, for data with this one, that is no narrower than diag(`floors`).
Matrix floored(const Matrix& covariance, std::span<const double> floors);

}  // namespace cochlet::hmm
