// ARM's semihosting, which QEMU, OpenOCD and J-Link all serve.
#include <array>
#include <bit>
#include <cortex_m/core.hpp>
#include <cstring>

#include "computer.hpp"
#include "console.hpp"

namespace computer {
namespace {

enum class Call { kOpen = 0x01, kWrite = 0x05, kRead = 0x06, kCommandLine = 0x15, kExit = 0x18 };

int call(Call operation, std::uintptr_t argument) {
  int result = 0;
  asm volatile("mov r0, %1\n mov r1, %2\n bkpt 0xAB\n mov %0, r0"
               : "=r"(result)
               : "r"(operation), "r"(argument)
               : "r0", "r1", "memory");
  return result;
}

template <class... Fields>
int call_with_block(Call operation, Fields... fields) {
  std::array block = {std::bit_cast<std::uintptr_t>(fields)...};
  return call(operation, reinterpret_cast<std::uintptr_t>(block.data()));
}

int open(const char* path, int mode) {
  const int file = call_with_block(Call::kOpen, path, mode, std::strlen(path));
  if (file >= 0) return file;
  firmware::print_line("cannot open \"", path, "\"");
  cortex_m::halt(false);
}

}  // namespace

const char* argument(std::size_t index) {
  static std::array<char, 96> line;
  line = {};
  call_with_block(Call::kCommandLine, line.data(), line.size() - 1);
  char* word = line.data();
  for (char* letter = word; *letter != 0; ++letter) {
    if (*letter != ' ') continue;
    *letter = 0;
    if (index-- == 0) return word;
    word = letter + 1;
  }
  return index == 0 ? word : "";
}

int open_to_read(const char* path) { return open(path, 1); }
int open_to_write(const char* path) { return open(path, 5); }

std::size_t read(int file, std::span<std::byte> bytes) {
  const int unread = call_with_block(Call::kRead, file, bytes.data(), bytes.size());
  return unread < 0 ? 0 : bytes.size() - static_cast<std::size_t>(unread);
}

void write(int file, std::span<const std::byte> bytes) {
  call_with_block(Call::kWrite, file, bytes.data(), bytes.size());
}

}  // namespace computer

void board::print(std::string_view text) {
  static int console = 0;  // No handle is 0.
  if (console == 0) console = computer::open_to_write(":tt");
  computer::write(console, std::as_bytes(std::span{text}));
}

void cortex_m::halt(bool succeeded) {
  constexpr std::uintptr_t kFinished = 0x20026;
  constexpr std::uintptr_t kFailed = 0x20023;
  for (;;) computer::call(computer::Call::kExit, succeeded ? kFinished : kFailed);
}
