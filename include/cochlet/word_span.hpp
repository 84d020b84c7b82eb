// Finds a word, or any other sound, by its level.
#pragma once

#include <cochlet/features/front_end.hpp>
#include <optional>

namespace cochlet {

/// A frame's level for this purpose, in the steps of `LogMel`: that of its strongest band.
std::int16_t level_of(const LogMel& frame);

struct FrameSpan {
  std::size_t first;
  std::size_t last;

  [[nodiscard]] std::size_t frames() const { return last - first + 1; }
};

/// The frames around the loudest sound, out to where it sinks 26 dB or into the noise. There are
/// none if nothing stands out. A pause of more than `longest_pause` frames ends it.
std::optional<FrameSpan> find_word(std::span<const std::int16_t> levels, std::size_t longest_pause);

}  // namespace cochlet
