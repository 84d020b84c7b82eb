#include "meter.hpp"

#include <cortex_m/core.hpp>

namespace firmware {
namespace {

constexpr unsigned kFractionBits = 13;
std::uint32_t instructions_per_tick = 0;

}  // namespace

void start_meter() {
  constexpr std::uint32_t kInstructions = 1U << (31 - kFractionBits);
  cortex_m::start_ticks(1U << 24U, nullptr);
  std::uint32_t rounds = kInstructions / 2;
  const std::uint32_t start = cortex_m::ticks();
  asm volatile(".syntax unified\n 1: subs %0, #1\n bne 1b" : "+l"(rounds) : : "cc");
  const std::uint32_t ticks = cortex_m::ticks() - start;
  instructions_per_tick = ((kInstructions << kFractionBits) + ticks / 2) / ticks;
}

Stopwatch::Stopwatch() : start_(cortex_m::ticks()) {}

std::uint32_t Stopwatch::instructions() const {
  const std::uint64_t ticks = cortex_m::ticks() - start_;
  return static_cast<std::uint32_t>((ticks * instructions_per_tick) >> kFractionBits);
}

std::uint32_t peak_stack_bytes() { return cortex_m::peak_stack_bytes(); }

}  // namespace firmware
