// All that the applications ask of a board. A port is one file under boards/ that defines these.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "support/double_buffer.hpp"

namespace board {

void print(std::string_view text);

/// From now on an interrupt fills `buffer` with 16 kHz samples.
void start_microphone(firmware::DoubleBuffer& buffer);

bool button_is_down();

/// Sets whole pages of flash to 0xFF.
void erase(std::span<const std::uint8_t> flash);
/// Writes whole words to erased flash.
void program(const std::uint8_t* flash, std::span<const std::uint8_t> bytes);

}  // namespace board
