// Both front ends: window, real FFT, power, mel triangles, log. They differ only in the small
// structs that say how to multiply.
#include <algorithm>
#include <bit>
#include <cochlet/features/front_end.hpp>

#include "fft.hpp"
#include "table_math.hpp"

namespace cochlet {
namespace {

constexpr std::size_t kBins = fft::kPoints;
/// Every band gets 2^-18 of the frame's power, which hides the integer FFT's rounding noise.
constexpr int kFloorOctaves = 18;

/// `fraction` is the 15 bits below the leading one. Within 0.02 dB.
constexpr int log2_of(int exponent, int fraction) {
  const int bow = (((fraction * (32768 - fraction)) >> 15) * 11357) >> 15;
  return exponent * LogMel::kOctave + ((fraction + bow + 64) >> 7);
}

struct FloatMath {
  using Scalar = float;
  using Wide = float;
  using Power = float;

  explicit FloatMath(const Window& /*window*/) {}
  static Scalar taper(std::int16_t sample, Scalar weight) {
    return static_cast<float>(sample) * weight;
  }
  static Wide after_product(Wide product) { return product; }
  static Power power(Wide real, Wide imaginary) { return real * real + imaginary * imaginary; }
  static Power share(Power power, Scalar weight) { return power * weight; }
  static Power floor_of(Power total) { return total * (1.0F / (1 << kFloorOctaves)); }
  static int log(Power power) {
    const auto bits = std::bit_cast<std::int32_t>(power);
    return log2_of((bits >> 23) - 127 - 2, (bits >> 8) & 0x7FFF);  // The split doubles amplitudes.
  }
};

/// Scales each window up to 14 bits first, since a quiet one would drown in the FFT's rounding.
class IntegerMath {
 public:
  using Scalar = std::int16_t;
  using Wide = std::int32_t;
  using Power = std::uint32_t;

  explicit IntegerMath(const Window& window) {
    std::uint32_t magnitudes = 0;
    for (const int sample : window)
      magnitudes |= static_cast<std::uint32_t>(sample ^ (sample >> 15));
    bits_ = static_cast<int>(std::bit_width(magnitudes));
  }
  [[nodiscard]] Scalar taper(std::int16_t sample, Scalar weight) const {
    return static_cast<Scalar>((sample * weight) >> (bits_ + 1));
  }
  static Wide after_product(Wide product) { return (product + (1 << 14)) >> 15; }
  static Power power(Wide real, Wide imaginary) {
    return static_cast<Power>(real * real) + static_cast<Power>(imaginary * imaginary);
  }
  static Power share(Power power, Scalar weight) {
    const auto eight_bits = static_cast<Power>(weight) >> 7U;
    return power >> 24U == 0 ? (power * eight_bits) >> 8U : (power >> 8U) * eight_bits;
  }
  static Power floor_of(Power total) { return (total >> kFloorOctaves) + 1; }
  [[nodiscard]] int log(Power power) const {
    const int zeros = std::countl_zero(power);
    // In amplitude: the window gained 14 - bits, the FFT lost 8 and the split gained 1.
    const int gained = 2 * (14 - bits_ - 8 + 1);
    return log2_of(31 - zeros - gained, static_cast<int>((power << zeros) >> 16U) & 0x7FFF);
  }

 private:
  int bits_;
};

/// A bin's place among the band centres: band b peaks at b + 1.
consteval double mel_position(std::size_t bin) {
  const double hertz = static_cast<double>(bin * kSampleRate) / kWindowSamples;
  const double lowest = 700 + kLowestHertz;
  return (kMelBands + 1) * table::log((700 + hertz) / lowest) /
         table::log((700 + kHighestHertz) / lowest);
}

/// The first bin at or past each band centre, and past the two outer edges.
consteval auto make_edges() {
  std::array<std::uint8_t, kMelBands + 2> edges{};
  std::size_t bin = 0;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    while (mel_position(bin) < static_cast<double>(edge)) ++bin;
    edges[edge] = static_cast<std::uint8_t>(bin);
  }
  return edges;
}
constexpr auto kEdges = make_edges();

template <class Scalar>
struct Tables {
  /// sin(pi n / 512) up to its peak: half of the window, and the twiddles of the split.
  std::array<Scalar, kBins + 1> sine;
  /// The share of each bin that goes to the band above it. The rest goes to the band below.
  std::array<Scalar, kBins> rising;
};

template <class Scalar>
consteval Tables<Scalar> make_tables() {
  Tables<Scalar> tables{};
  for (std::size_t n = 0; n <= kBins; ++n) {
    const double angle = table::kPi * static_cast<double>(n) / kWindowSamples;
    tables.sine[n] = table::fraction<Scalar>(table::sin(angle));
  }
  for (std::size_t bin = kEdges.front(); bin < kEdges.back(); ++bin) {
    const double position = mel_position(bin);
    tables.rising[bin] = table::fraction<Scalar>(position - static_cast<int>(position));
  }
  return tables;
}
template <class Scalar>
constexpr Tables<Scalar> kTables = make_tables<Scalar>();

consteval auto make_slots() {
  std::array<std::uint8_t, kBins / 2> slots{};
  for (std::size_t n = 0; n < slots.size(); ++n) {
    slots[n] = static_cast<std::uint8_t>(fft::input_slot(n));
  }
  return slots;
}
constexpr auto kSlots = make_slots();

template <class Math>
using PointsOf = fft::Points<typename Math::Scalar>;

/// Packs even and odd samples as one complex signal, from both ends since the taper is symmetric.
template <class Math>
void load(const Math math, const Window& window, PointsOf<Math>& points) {
  const auto& sine = kTables<typename Math::Scalar>.sine;
  for (std::size_t n = 0; n < kBins / 2; ++n) {
    const std::size_t head = 2 * n;
    const std::size_t tail = kWindowSamples - 2 - head;
    points[kSlots[n]] = {math.taper(window[head], sine[head]),
                         math.taper(window[head + 1], sine[head + 1])};
    points[kBins - 1 - kSlots[n]] = {math.taper(window[tail], sine[head + 2]),
                                     math.taper(window[tail + 1], sine[head + 1])};
  }
}

/// Splits the packed spectrum into the real signal's, and keeps each bin's power.
template <class Math>
void to_powers(const PointsOf<Math>& points, typename Math::Power* __restrict powers) {
  using Wide = typename Math::Wide;
  const auto& sine = kTables<typename Math::Scalar>.sine;
  for (std::size_t bin = 1; bin <= kBins / 2; ++bin) {
    const auto low = points[bin];
    const auto high = points[kBins - bin];
    const Wide even_r = low.r + high.r;
    const Wide even_i = low.i - high.i;
    const Wide odd_r = low.i + high.i;
    const Wide odd_i = high.r - low.r;
    const Wide sin = sine[2 * bin];
    const Wide cos = sine[kBins - 2 * bin];
    const Wide turned_r = Math::after_product(odd_r * cos + odd_i * sin);
    const Wide turned_i = Math::after_product(odd_i * cos - odd_r * sin);
    powers[bin] = Math::power(even_r + turned_r, even_i + turned_i);
    powers[kBins - bin] = Math::power(even_r - turned_r, even_i - turned_i);
  }
}

template <class Math>
void to_log_mel(const Math math, const typename Math::Power* powers, LogMel& frame) {
  using Power = typename Math::Power;
  const auto& shares = kTables<typename Math::Scalar>.rising;
  std::array<Power, kMelBands + 1> bands;  // Band b is at b + 1.
  Power carried = 0;
  Power total = 0;
  for (std::size_t edge = 0; edge <= kMelBands; ++edge) {
    Power all = 0;
    Power rising = 0;
    for (std::size_t bin = kEdges[edge]; bin < kEdges[edge + 1]; ++bin) {
      all += powers[bin];
      rising += Math::share(powers[bin], shares[bin]);
    }
    bands[edge] = carried + (all - rising);
    carried = rising;
    total += all;
  }
  if (total == 0) {
    frame.bands.fill(LogMel::kSilent);
    frame.total = LogMel::kSilent;
    return;
  }
  const Power floor = Math::floor_of(total);
  for (std::size_t band = 0; band < kMelBands; ++band) {
    frame.bands[band] = static_cast<std::int16_t>(math.log(bands[band + 1] + floor));
  }
  frame.total = static_cast<std::int16_t>(math.log(total));
}

template <class Math>
void analyse(const Window& window, LogMel& frame) {
  const Math math{window};
  PointsOf<Math> points;
  load(math, window, points);
  fft::transform(points);
  std::array<typename Math::Power, kBins> powers;
  to_powers<Math>(points, powers.data());
  to_log_mel(math, powers.data(), frame);
}

}  // namespace

void float_front_end(const Window& window, LogMel& frame) { analyse<FloatMath>(window, frame); }

void integer_front_end(const Window& window, LogMel& frame) { analyse<IntegerMath>(window, frame); }

FrontEnd native_front_end() {
#if (defined(__arm__) && !defined(__ARM_FP)) || (defined(__riscv) && !defined(__riscv_flen))
  return integer_front_end;
#else
  return float_front_end;
#endif
}

}  // namespace cochlet
