// Results as the commands print them.
#pragma once

#include <cochlet/spotter.hpp>

#include "command.hpp"

namespace cochlet::cli {

/// `--format`, and the lines that it gives. Each line comes with its end.
struct DetectionFormat {
  std::string name = "table";

  void add_to(Command& command);
  /// Empty except for a table. A table has no column for an empty `file`.
  [[nodiscard]] std::string heading(const Model& model, bool with_files) const;
  [[nodiscard]] std::string line(const Model& model, std::string_view file,
                                 const Detection& detection) const;
};

/// Writes to standard output at once, as a reader at the end of a pipe needs. Throws if that fails.
void print_now(std::string_view text);

/// With control characters replaced, so that a name cannot break a table or steer a terminal.
std::string printable(std::string_view text);

/// The width of a table's column for the model's keywords.
std::size_t keyword_width(const Model& model, std::size_t least);

}  // namespace cochlet::cli
