#pragma once

#include <sys/types.h>

#include <cochlet/spotter.hpp>
#include <functional>
#include <string>
#include <vector>

namespace cochlet::cli {

/// The command of `--exec`. It runs beside the listener, with the keyword as its last argument.
class Action {
 public:
  static constexpr std::size_t kMaxRunning = 16;
  using Complain = std::function<void(std::string_view)>;

  /// Splits `command` into words, once and before any keyword is known. Throws `UsageError`.
  Action(const std::string& command, Complain complain);

  void start(const Detection& detection);
  /// Complains of the runs that have failed since the last call.
  void collect();
  /// Gives the last runs a moment to end. Longer ones go on by themselves.
  void finish();

 private:
  std::vector<std::string> words_;
  Complain complain_;
  std::vector<pid_t> running_;
};

}  // namespace cochlet::cli
