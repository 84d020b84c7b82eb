// The one dense kernel for work that can be done several frames at once. It is inlined into
// `vectorised` code, which Eigen's cannot be: Eigen chooses its instructions when it is compiled.
#pragma once

#include "simd.hpp"

namespace cochlet::hmm {

/// sums(i, j) += the sum over k < `depth` of left(i, k) x right(k, j). Rows of `right` and `sums`
/// are `width` long, a whole number of vectors.
struct MatrixProduct {
  const double* left;
  std::size_t left_row_step;
  std::size_t left_depth_step;
  const double* right;
  std::size_t depth;
  std::size_t width;

  /// With `is_lower`, it may leave out what is above the diagonal.
  void add_to(double* sums, std::size_t rows, bool is_lower = false) const {
    const std::size_t whole = rows - rows % kLanes;
    for (std::size_t row = 0; row < whole; row += kLanes)
      add_rows<kLanes>(sums, row, is_lower ? row + kLanes : width);
    for (std::size_t row = whole; row < rows; ++row)
      add_rows<1>(sums, row, is_lower ? padded(row + 1) : width);
  }

 private:
  template <std::size_t Rows>
  void add_rows(double* sums, std::size_t row, std::size_t columns) const {
    std::size_t column = 0;
    for (; column + 2 * kLanes <= columns; column += 2 * kLanes)
      add_tile<Rows, 2>(sums, row, column);
    if (column < columns) add_tile<Rows, 1>(sums, row, column);
  }

  template <std::size_t Rows, std::size_t Vectors>
  void add_tile(double* sums, std::size_t row, std::size_t column) const {
    Lanes tile[Rows * Vectors];
    const auto place = [&](std::size_t cell) {
      return sums + (row + cell / Vectors) * width + column + cell % Vectors * kLanes;
    };
    for (std::size_t cell = 0; cell < Rows * Vectors; ++cell) tile[cell] = load(place(cell));
    const double* factors = left + row * left_row_step;
    const double* values = right + column;
    for (std::size_t k = 0; k < depth; ++k, factors += left_depth_step, values += width) {
      for (std::size_t cell = 0; cell < Rows * Vectors; ++cell) {
        tile[cell] +=
            factors[cell / Vectors * left_row_step] * load(values + cell % Vectors * kLanes);
      }
    }
    for (std::size_t cell = 0; cell < Rows * Vectors; ++cell) store(tile[cell], place(cell));
  }
};

}  // namespace cochlet::hmm
