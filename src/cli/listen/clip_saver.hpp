#pragma once

#include <chrono>
#include <cochlet/spotter.hpp>
#include <deque>
#include <filesystem>

namespace cochlet::cli {

/// Keeps the sound around each detection as FOLDER/KEYWORD/TIME.wav. Everything throws `FileError`.
class ClipSaver {
 public:
  /// Enough for the features to settle, so that `spot` and `train` hear what `listen` heard.
  static constexpr std::uint64_t kSamplesBefore = kSampleRate;
  static constexpr std::uint64_t kSamplesAfter = kSampleRate / 2;

  /// Makes the folder, and checks that it can be written to.
  explicit ClipSaver(std::filesystem::path folder);

  /// Takes the stream's next samples, and writes the clips that they complete.
  void push(std::span<const std::int16_t> samples);
  void keep(const Detection& detection) { waiting_.push_back(detection); }
  /// Writes the waiting clips with what sound there is, before a gap of `lost` samples or the end.
  void cut(std::uint64_t lost = 0);

 private:
  void write_oldest();

  std::filesystem::path folder_;
  std::chrono::system_clock::time_point began_ = std::chrono::system_clock::now();
  std::deque<std::int16_t> recent_;
  std::uint64_t end_ = 0;  ///< Of `recent_`, in the stream.
  std::deque<Detection> waiting_;
};

}  // namespace cochlet::cli
