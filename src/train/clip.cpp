#include "clip.hpp"

#include <algorithm>
#include <cmath>
#include <cochlet/word_span.hpp>

namespace cochlet::train {

std::vector<LogMel> log_mel_of(std::span<const std::int16_t> samples) {
  std::vector<LogMel> frames;
  for (Framer framer; framer.fill(samples);)
    float_front_end(framer.window(), frames.emplace_back());
  return frames;
}

bool Clip::find_word() {
  std::vector<std::int16_t> levels;
  std::ranges::transform(log_mel_of(samples), std::back_inserter(levels), level_of);
  const std::optional<FrameSpan> word = cochlet::find_word(levels);
  if (!word) return false;

  // A short word is mostly its vowel by this measure, but its faint last consonant tells it apart.
  constexpr std::size_t kShortWord = 17;
  const std::size_t last = std::clamp(word->first + kShortWord - 1, word->last, word->last + 4);
  start = std::max(start, word->first * kHopSamples);
  const std::size_t sounding_end = std::min(end, (word->last + 1) * kHopSamples);
  end = std::min(sounding_end + (last - word->last) * kHopSamples, samples.size());
  return sounding_end >= start + 2 * kHopSamples;
}

template <class Sample>
float loudness(std::span<const Sample> samples) {
  float loudest = 0;
  for (std::size_t first = 0; first < samples.size(); first += kWindowSamples) {
    const std::size_t count = std::min(kWindowSamples, samples.size() - first);
    float sum = 0;
    float squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (std::size_t i = first; i < first + count; ++i) {
      const auto sample = static_cast<float>(samples[i]);
      sum += sample;
      squares += sample * sample;
    }
    loudest = std::max(loudest, squares - sum * sum / static_cast<float>(count));
  }
  return std::sqrt(loudest / kWindowSamples);
}
template float loudness(std::span<const float>);
template float loudness(std::span<const std::int16_t>);

}  // namespace cochlet::train
