// Compiled twice: as it is for float, and with FIXED_POINT for 16-bit integers.
//
// KissFFT's source is read into an unnamed namespace under prefixed names, so both builds link
// beside each other and beside a user's own copy, and its allocating set-up is never emitted.
// Its radix-4 butterfly then runs on a plan that the compiler has put in flash.
#include "fft.hpp"

// KissFFT's own includes have to be seen outside the namespace first.
// NOLINTBEGIN(modernize-deprecated-headers)
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
// NOLINTEND(modernize-deprecated-headers)

#include "table_math.hpp"

namespace cochlet::fft {
namespace {

#pragma GCC diagnostic ignored "-Wunused-function"
// NOLINTBEGIN: these names are KissFFT's.
#include <kiss_fft.h>
#define kiss_fft_cpx Complex<kiss_fft_scalar>
#define kiss_fft_state cochlet_kiss_fft_heap_state
#include <_kiss_fft_guts.h>
#undef kiss_fft_state

struct kiss_fft_state {
  int nfft;
  int inverse;
  int factors[2];
  kiss_fft_cpx twiddles[3 * kPoints / 4];  // A radix-4 stage reads no further.
};

#define kiss_fft_alloc cochlet_kiss_fft_alloc
#define kiss_fft_stride cochlet_kiss_fft_stride
#define kiss_fft cochlet_kiss_fft
#define kiss_fft_cleanup cochlet_kiss_fft_cleanup
#define kiss_fft_next_fast_size cochlet_kiss_fft_next_fast_size
#include <kiss_fft.c>
// NOLINTEND

using Scalar = kiss_fft_scalar;

consteval kiss_fft_state make_plan() {
  kiss_fft_state plan{kPoints, 0, {}, {}};
  double angle = 0;
  for (auto& twiddle : plan.twiddles) {
    twiddle = {table::fraction<Scalar>(table::cos(angle)),
               table::fraction<Scalar>(-table::sin(angle))};
    angle += 2 * table::kPi / kPoints;
  }
  return plan;
}

constexpr kiss_fft_state kPlan = make_plan();

/// Joins transforms of `Size` points in fours.
template <std::size_t Size>
[[gnu::flatten]] void stage(Points<Scalar>& points) {
  for (std::size_t first = 0; first < kPoints; first += 4 * Size) {
    kf_bfly4(&points[first], kPoints / (4 * Size), const_cast<kiss_fft_cfg>(&kPlan), Size);
  }
}

}  // namespace

void transform(Points<Scalar>& points) {
  stage<1>(points);
  stage<4>(points);
  stage<16>(points);
  stage<64>(points);
}

}  // namespace cochlet::fft
