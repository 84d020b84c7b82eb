// The flash controller (NVMC) of Nordic's nRF51 and nRF52. The core stalls while it works.
#include <cortex_m/core.hpp>
#include <cstring>

#include "board.hpp"

namespace {

using cortex_m::word_at;

constexpr std::uintptr_t kPageBytes = 0x10000010;  // FICR.CODEPAGESIZE
constexpr std::uintptr_t kReady = 0x4001E400;
constexpr std::uintptr_t kConfig = 0x4001E504;
constexpr std::uintptr_t kErasePage = 0x4001E508;
enum Mode : std::uint32_t { kReadOnly = 0, kWrite = 1, kErase = 2 };

void write_and_wait(std::uintptr_t address, std::uint32_t value) {
  word_at(address) = value;
  asm volatile("dsb" ::: "memory");
  while ((word_at(kReady) & 1U) == 0) {
  }
}

}  // namespace

void board::erase(std::span<const std::uint8_t> flash) {
  write_and_wait(kConfig, kErase);
  for (std::size_t page = 0; page < flash.size(); page += word_at(kPageBytes)) {
    write_and_wait(kErasePage, reinterpret_cast<std::uintptr_t>(&flash[page]));
  }
  write_and_wait(kConfig, kReadOnly);
}

void board::program(const std::uint8_t* flash, std::span<const std::uint8_t> bytes) {
  write_and_wait(kConfig, kWrite);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    write_and_wait(reinterpret_cast<std::uintptr_t>(flash + at), word);
  }
  write_and_wait(kConfig, kReadOnly);
}
