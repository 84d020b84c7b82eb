// Checks that a board computes exactly what the host does.
#pragma once

#include <cochlet/spotter.hpp>

namespace cochlet {

/// Folds the newest frame's features and posteriors into a running checksum.
std::uint32_t digest_frame(const Spotter& spotter, std::uint32_t digest);

/// The digest of a fixed second of synthetic sound. With the integer front end and a model's own
/// keywords, it is the number that `cochlet info` prints for that model. Resets the spotter.
std::uint32_t fingerprint(Spotter& spotter);

}  // namespace cochlet
