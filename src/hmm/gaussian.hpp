// Scoring and re-estimating Gaussians.
#pragma once

#include "emitter.hpp"
#include "random.hpp"

namespace cochlet::hmm {

/// Where one Gaussian's sums are among the statistics. They are sums over the vector z: the frame
/// less the Gaussian's mean, which keeps them precise, then the frames that it regresses on.
struct MomentLayout {
  explicit MomentLayout(const Gaussian& gaussian)
      : terms(gaussian.dimensions() * (1 + gaussian.lags())),
        stride(padded(terms)),
        has_products(gaussian.is_full() || gaussian.lags() > 0),
        size(kSums + stride * (1 + (has_products ? terms : 1))) {}

  static constexpr std::size_t kCount = 0;
  static constexpr std::size_t kSums = kLanes;
  /// The sum of z[i] x z[j]. Without products, only i = j is there.
  [[nodiscard]] std::size_t product(std::size_t i, std::size_t j) const {
    return kSums + stride * (1 + (has_products ? std::max(i, j) : 0)) + std::min(i, j);
  }

  std::size_t terms;
  std::size_t stride;
  bool has_products;
  std::size_t size;
};

std::unique_ptr<Emitter> make_gaussian_emitter(const Gaussian& gaussian);

/// A Gaussian's covariance as a square matrix, however it is stored.
Matrix covariance_of(const Gaussian& gaussian, std::size_t row);

/// Stores the nearest covariance of the Gaussian's kind that keeps above each feature's floor.
void set_covariance(Gaussian& gaussian, std::size_t row, const Matrix& covariance,
                    std::span<const double> floors);

/// Sets the parameters that make the statistics likeliest. Empty `floors` keep the variances.
void update(Gaussian& gaussian, std::span<const double> statistics, std::span<const double> floors);

/// Splits each mixture's heaviest components, at most all of them, until it has `components`.
void split(Gaussian& gaussian, std::size_t components, std::span<const double> statistics,
           Random& random);

}  // namespace cochlet::hmm
