#pragma once

#include <cstdint>

namespace cochlet {

enum class [[nodiscard]] Status : std::uint8_t{
    kOk,        kNotAModel,  kNewerFormat,   kTruncated, kCorrupted,
    kMalformed, kMisaligned, kOtherFeatures, kNoRoom,
};

/// The cause in a few words, to follow the name of the file.
const char* describe(Status status);

}  // namespace cochlet
