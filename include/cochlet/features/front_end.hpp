// From samples to log-mel frames.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace cochlet {

inline constexpr std::size_t kSampleRate = 16000;
inline constexpr std::size_t kWindowSamples = 512;
inline constexpr std::size_t kHopSamples = 400;
inline constexpr std::size_t kMelBands = 32;
/// The outer edges of the first and last bands.
inline constexpr double kLowestHertz = 60;
inline constexpr double kHighestHertz = 7700;

/// Powers as base-2 logs in steps of 1/256, so 256 is 3 dB.
struct LogMel {
  static constexpr int kOctave = 256;
  /// What digital silence gives. Any other frame is above it.
  static constexpr std::int16_t kSilent = -32 * kOctave;

  std::array<std::int16_t, kMelBands> bands;
  std::int16_t total;
};

/// Differences between neighbouring samples. They hold no DC, and their spectrum is flatter than
/// speech's, which spares an integer FFT's range.
struct alignas(4) Window : std::array<std::int16_t, kWindowSamples> {};

/// One of the two functions below. Only those that a program names are linked into it.
using FrontEnd = void (*)(const Window&, LogMel&);

void float_front_end(const Window& window, LogMel& frame);
/// Gives the same bits on every machine.
void integer_front_end(const Window& window, LogMel& frame);
/// The float front end if the library was built for a core with an FPU, else the integer one.
FrontEnd native_front_end();

/// Cuts blocks of any size into overlapping windows.
///
///     while (framer.fill(samples)) front_end(framer.window(), frame);
class Framer {
 public:
  /// Takes samples off the front of `samples`, and returns true as soon as a window is complete.
  bool fill(std::span<const std::int16_t>& samples);
  /// Completes a window as though the sound had stopped.
  void fill_with_silence();
  [[nodiscard]] const Window& window() const { return window_; }

 private:
  void make_room();

  Window window_{};
  std::size_t filled_ = kWindowSamples - kHopSamples;
  std::int16_t previous_ = 0;
  bool started_ = false;
};

}  // namespace cochlet
