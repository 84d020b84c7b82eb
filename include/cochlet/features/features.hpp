// From log-mel frames to the vectors that the Gaussians score.
#pragma once

#include <array>
#include <cochlet/features/front_end.hpp>
#include <cstdint>
#include <span>

namespace cochlet {

inline constexpr std::size_t kFeatureSize = 48;
/// Features of both kinds describe the sound of this many frames ago, with what followed it.
inline constexpr std::size_t kLookaheadFrames = 4;

/// A vector of length `kLength`. Every Gaussian's score is therefore bounded.
struct alignas(4) Features : std::array<std::int8_t, kFeatureSize> {
  static constexpr int kLength = 127;
};

/// Scales `vector`, whose values are within 30 bits, to the length of `Features`.
void to_unit_length(std::span<const std::int32_t, kFeatureSize> vector, Features& features);

/// A frame with the gain taken out, in steps of 3/8 dB: each band against the recent peak level,
/// then each band against its own recent average, which also takes out the microphone's response.
struct alignas(4) LevelledFrame : std::array<std::int8_t, 2 * kMelBands> {};

class Leveller {
 public:
  void step(const LogMel& frame, LevelledFrame& levelled);

 private:
  std::array<std::int16_t, kMelBands> averages_{};
  std::int16_t level_ = LogMel::kSilent;
};

inline constexpr std::size_t kCepstra = 16;

/// The cosine transform of the first half of `frame`. Coefficient k is the sum over the bands b of
/// frame[b] x cos(pi k (b + 1/2) / 32).
void to_cepstra(const LevelledFrame& frame, std::span<std::int16_t, kCepstra> cepstra);

/// The weights of the learned encoder, read in place. With no blocks it stands for MFCCs.
struct Encoder {
  static constexpr std::size_t kChannels = 64;
  static constexpr std::size_t kTaps = 5;
  static constexpr std::size_t kMaxBlocks = 12;
  static constexpr std::size_t kMaxDilation = 8;
  /// Bits that each kind of layer drops from its sums.
  static constexpr int kInputShift = 8;
  static constexpr int kDepthwiseShift = 6;
  static constexpr int kPointwiseShift = 7;

  template <std::size_t Rows>
  struct Dense {
    std::array<std::int32_t, Rows> biases;
    std::array<std::int8_t, Rows * kChannels> weights;
  };
  /// next = clamp(current + pointwise(depthwise(the last frames)), 0, 127)
  struct Block {
    std::uint32_t dilation;
    std::array<std::int8_t, kTaps * kChannels> depthwise;  ///< The newest frame's taps come first.
    Dense<kChannels> pointwise;

    [[nodiscard]] constexpr std::size_t history_frames() const {
      return (kTaps - 1) * dilation + 1;
    }
  };

  const Dense<kChannels>* input = nullptr;
  std::span<const Block> blocks;
  const Dense<kFeatureSize>* output = nullptr;

  /// The memory that a `FeatureExtractor` needs for past frames.
  [[nodiscard]] std::size_t history_bytes() const;
};

/// Turns log-mel frames into features of either kind, one for one.
class FeatureExtractor {
 public:
  /// One kind of features. Firmware that names its kind at compile time does not link the other.
  using Kind = void (FeatureExtractor::*)(const LevelledFrame&, Features&);
  static constexpr Kind kind_for(std::size_t blocks) {
    return blocks == 0 ? &FeatureExtractor::step_mfcc : &FeatureExtractor::step_encoder;
  }

  FeatureExtractor() = default;
  /// `history` holds `encoder.history_bytes()` and is aligned to 4.
  FeatureExtractor(const Encoder& encoder, std::span<std::int8_t> history)
      : FeatureExtractor(encoder, history, kind_for(encoder.blocks.size())) {}
  FeatureExtractor(const Encoder& encoder, std::span<std::int8_t> history, Kind kind);

  void step(const LogMel& frame, Features& features);
  void reset();

 private:
  void step_mfcc(const LevelledFrame& frame, Features& features);
  void step_encoder(const LevelledFrame& frame, Features& features);

  Kind kind_ = nullptr;
  Encoder encoder_;
  std::span<std::int8_t> history_;
  Leveller leveller_;
  std::array<std::uint8_t, Encoder::kMaxBlocks> newest_{};
  bool started_ = false;
};

}  // namespace cochlet
