// Models that no training goes into, so that tests of the spotter's logic outlive the built-in
// ones.
#pragma once

#include <cochlet/spotter.hpp>

#include "speech.hpp"

namespace cochlet::test {

using Buffer = std::vector<std::uint8_t>;

/// A keyword for each phrase of `word`s, such as "rear left", with a state for each of its MFCC
/// frames. It is written from the format's description, without the host's code.
Buffer toy_model(const std::vector<std::string>& phrases, std::size_t note_bytes = 0);
Samples phrase(const std::string& words);

/// The names of `detections`, with commas between.
std::string names(const std::vector<Detection>& detections);
bool same(const std::vector<Detection>& some, const std::vector<Detection>& others);

/// Owns its model and memory. Its detections may outlive it.
class TestSpotter : public Spotter {
 public:
  explicit TestSpotter(Buffer model, FrontEnd front_end = native_front_end());

  /// Goes on with the stream.
  std::vector<Detection> hear(const Samples& samples, std::size_t block = SIZE_MAX);
  /// As a stream of its own, to its end.
  std::vector<Detection> spot(const Samples& samples, std::size_t block = SIZE_MAX);

 private:
  Buffer bytes_;
  std::vector<std::byte> memory_;
};

}  // namespace cochlet::test
