#include <algorithm>
#include <cochlet/features/front_end.hpp>

namespace cochlet {

void Framer::make_room() {
  if (filled_ < kWindowSamples) return;
  std::copy(window_.begin() + kHopSamples, window_.end(), window_.begin());
  filled_ -= kHopSamples;
}

bool Framer::fill(std::span<const std::int16_t>& samples) {
  if (samples.empty()) return false;
  make_room();
  // Starting from the first sample keeps a DC offset from sounding as a click.
  if (!started_) previous_ = samples.front();
  started_ = true;

  const std::size_t count = std::min(samples.size(), kWindowSamples - filled_);
  const auto difference = [](int sample, int before) {
    return static_cast<std::int16_t>(std::clamp(sample - before, INT16_MIN, INT16_MAX));
  };
  std::int16_t* __restrict differences = &window_[filled_];
  differences[0] = difference(samples[0], previous_);
  for (std::size_t i = 1; i < count; ++i) differences[i] = difference(samples[i], samples[i - 1]);

  previous_ = samples[count - 1];
  filled_ += count;
  samples = samples.subspan(count);
  return filled_ == kWindowSamples;
}

void Framer::fill_with_silence() {
  make_room();
  std::fill(window_.begin() + static_cast<std::ptrdiff_t>(filled_), window_.end(), 0);
  filled_ = kWindowSamples;
}

}  // namespace cochlet
