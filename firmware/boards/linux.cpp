// Lets the replay application run on a computer, to give the output that a chip's must equal.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "board.hpp"
#include "support/computer.hpp"
#include "support/meter.hpp"

namespace {

std::span<char*> arguments;

// The C library passes main's arguments to constructors too.
[[gnu::constructor]] void keep_arguments(int count, char** words) {
  arguments = {words, static_cast<std::size_t>(count)};
}

}  // namespace

void board::print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

const char* computer::argument(std::size_t index) {
  return index < arguments.size() ? arguments[index] : "";
}

int computer::open_to_read(const char* path) {
  const int file = open(path, O_RDONLY);
  if (file >= 0) return file;
  std::perror(path);
  std::_Exit(EXIT_FAILURE);
}

std::size_t computer::read(int file, std::span<std::byte> bytes) {
  const ssize_t count = ::read(file, bytes.data(), bytes.size());
  return count < 0 ? 0 : static_cast<std::size_t>(count);
}

void firmware::start_meter() {}
firmware::Stopwatch::Stopwatch() : start_(0) {}
std::uint32_t firmware::Stopwatch::instructions() const { return start_; }
std::uint32_t firmware::peak_stack_bytes() { return 0; }
