// Lines of text and numbers, without printf's kilobytes.
#pragma once

#include <array>
#include <cochlet/spotter.hpp>

#include "board.hpp"

namespace firmware {

[[gnu::noinline]] inline void print(const char* text) { board::print(text); }
inline void print(std::string_view text) { board::print(text); }

[[gnu::noinline]] inline void print(std::uint32_t number) {
  std::array<char, 10> digits;
  char* const end = digits.data() + digits.size();
  char* first = end;
  do {
    *--first = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  board::print({first, end});
}

template <class... Parts>
[[gnu::always_inline]] inline void print_line(Parts... parts) {
  (print(parts), ...);
  print("\n");
}

[[gnu::noinline]] inline void print_value(const char* name, std::uint32_t value) {
  print_line(name, " ", value);
}

inline std::uint32_t milliseconds(std::uint64_t samples) {
  return static_cast<std::uint32_t>(samples / (cochlet::kSampleRate / 1000));
}

/// The log odds are in steps of 1/256.
inline void print_detection(const cochlet::Detection& hit) {
  print_line("heard \"", hit.name, "\" start_ms ", milliseconds(hit.start), " end_ms ",
             milliseconds(hit.end), hit.log_odds < 0 ? " log_odds -" : " log_odds ",
             static_cast<std::uint32_t>(std::abs(hit.log_odds)));
}

}  // namespace firmware
