#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <span>

#include "../output.hpp"

namespace cochlet::cli {

/// CSV on standard output, in large writes.
class RowWriter {
 public:
  /// Quotes the names that would not be read back as they are.
  static std::vector<std::string> cells_for(std::vector<std::string> names) {
    for (std::string& name : names) {
      if (name.find_first_of(",;\"") == std::string::npos && !name.starts_with("# ")) continue;
      for (std::size_t at = 0; (at = name.find('"', at)) != std::string::npos; at += 2)
        name.insert(at, 1, '"');
      name.insert(0, 1, '"').push_back('"');
    }
    return names;
  }

  void add(std::string_view cell) {
    text_.append(cell);
    text_.push_back(',');
  }
  /// The fewest digits that give back the same `Real`.
  template <class Real>
  void add_numbers(std::span<const double> values) {
    for (const double value : values) {
      char digits[32];
      const char* end = fmt::format_to(digits, FMT_COMPILE("{}"), static_cast<Real>(value));
      add({digits, static_cast<std::size_t>(end - digits)});
    }
  }
  void end_row() {
    text_[text_.size() - 1] = '\n';
    if (text_.size() >= kBatchBytes) flush();
  }
  void write_heading(const std::vector<std::string>& names) {
    for (const std::string& cell : cells_for(names)) add(cell);
    end_row();
  }
  void flush() {
    if (text_.size() > 0) print_now({text_.data(), text_.size()});
    text_.clear();
  }

 private:
  static constexpr std::size_t kBatchBytes = 1U << 16U;
  fmt::memory_buffer text_;
};

}  // namespace cochlet::cli
