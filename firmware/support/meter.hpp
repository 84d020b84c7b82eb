// Counts instructions under QEMU's -icount, where each takes the same time. On Linux, all is 0.
#pragma once

#include <cstdint>

namespace firmware {

/// Starts SysTick, and times a loop of known length with it.
void start_meter();

class Stopwatch {
 public:
  Stopwatch();
  [[nodiscard]] std::uint32_t instructions() const;

 private:
  std::uint32_t start_;
};

std::uint32_t peak_stack_bytes();

}  // namespace firmware
