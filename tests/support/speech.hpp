// Real speech and test signals at 16 kHz, with no host library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace cochlet::test {

using Samples = std::vector<std::int16_t>;

/// "front", "rear", "side", "left", "right" or "center", cut from alsa-utils' recordings.
Samples word(const std::string& name);
/// A whole recording, such as "Front_Left".
Samples recording(const std::string& name);

Samples silence(double seconds);
Samples white_noise(double seconds, int peak);
Samples tone(double seconds, double hertz, double peak, int rate = 16000);
Samples join(std::initializer_list<Samples> parts);
/// `gain` x `samples` + `offset`, clipped.
Samples scaled(Samples samples, double gain, int offset = 0);
Samples mix(Samples samples, const Samples& other);
double level_db(const Samples& samples);

}  // namespace cochlet::test
