#pragma once

#include <cstdint>
#include <span>

extern "C" const std::uint8_t storage_start[], storage_end[];

namespace firmware {

/// The flash that sections.ld keeps clear of the program.
inline std::span<const std::uint8_t> storage() { return {storage_start, storage_end}; }

}  // namespace firmware
