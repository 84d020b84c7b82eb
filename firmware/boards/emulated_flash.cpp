// ARM's MPS boards keep their program in RAM. Here it obeys the rules of flash.
#include <algorithm>

#include "board.hpp"

void board::erase(std::span<const std::uint8_t> flash) {
  std::fill_n(const_cast<std::uint8_t*>(flash.data()), flash.size(), 0xFF);
}

void board::program(const std::uint8_t* flash, std::span<const std::uint8_t> bytes) {
  auto* cell = const_cast<std::uint8_t*>(flash);
  for (const std::uint8_t byte : bytes) *cell++ &= byte;
}
