#pragma once

#include <cochlet/features/front_end.hpp>

namespace cochlet {

/// Tells when a room has sounded the same for so long that another frame of it would change
/// nothing.
///
/// It compares two broad bands with their own averages, so it needs no setting for gain or noise.
/// The first frame that differs is let through, and what was skipped is like what the spotter still
/// remembers, so a word keeps all of its start that stands out of the noise.
class QuietGate {
 public:
  /// Returns true if this window can be skipped.
  bool step(const Window& window);

 private:
  std::int32_t treble_ = 0;  ///< Averages, times 16.
  std::int32_t middle_ = 0;
  std::uint8_t steady_frames_ = 0;
};

}  // namespace cochlet
