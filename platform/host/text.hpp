#pragma once

#include <string>
#include <string_view>

namespace cochlet::host {

/// Changes ASCII letters only.
inline std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

/// What spellings of one name share, whatever their case, and with `_` or `-` for a space.
inline std::string plain_name(std::string_view name) {
  std::string plain = lower_case(std::string(name));
  for (char& letter : plain) {
    if (letter == '_' || letter == '-') letter = ' ';
  }
  return plain;
}

}  // namespace cochlet::host
