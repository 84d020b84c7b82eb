#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <string>

namespace cochlet::cli {

/// On standard error: a bar on a terminal, and elsewhere a line for each fifth.
class ProgressBar {
 public:
  void operator()(std::string_view task, double done) {
    const int parts = on_terminal_ ? 100 : 5;
    const int percent = static_cast<int>(done * parts) * 100 / parts;
    if (task == task_ && percent == percent_) return;
    task_ = task;
    percent_ = percent;
    if (on_terminal_) {
      fmt::print(stderr, "\r{:20} [{:30}] {:3}%{}", task, std::string(percent * 30 / 100, '#'),
                 percent, percent == 100 ? "\n" : "");
    } else {
      fmt::print(stderr, "{}: {}%\n", task, percent);
    }
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::string task_;
  int percent_ = -1;
};

}  // namespace cochlet::cli
