// Small operations on rows of probabilities.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>

namespace cochlet::hmm {

inline double total_of(std::span<const double> row) {
  return std::accumulate(row.begin(), row.end(), 0.0);
}

inline void normalise(std::span<double> row) {
  const double total = total_of(row);
  for (double& value : row) value /= total;
}

inline void add_scaled(std::span<double> sums, std::span<const double> values, double factor = 1) {
  for (std::size_t index = 0; index < values.size(); ++index) sums[index] += factor * values[index];
}

/// Sets `row` to the shares of the smoothed counts. Its zeros stay zero, and without any count it
/// stays as it is.
inline void reestimate(std::span<double> row, std::span<const double> counts, double smoothing) {
  const auto count = [&](std::size_t index) {
    return row[index] > 0 ? counts[index] + smoothing : 0;
  };
  double total = 0;
  for (std::size_t index = 0; index < row.size(); ++index) total += count(index);
  if (total < 1e-100) return;
  for (std::size_t index = 0; index < row.size(); ++index) row[index] = count(index) / total;
}

}  // namespace cochlet::hmm
