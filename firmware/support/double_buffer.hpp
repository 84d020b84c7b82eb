// Hands audio from an interrupt to the main loop, with no lock.
#pragma once

#include <array>
#include <atomic>
#include <cochlet/features/front_end.hpp>

namespace firmware {

/// Like a DMA channel, the writer never waits. A reader that falls behind loses the older blocks.
class DoubleBuffer {
 public:
  /// One hop, so that the spotter has copied a whole block before it starts to compute.
  using Block = std::array<std::int16_t, cochlet::kHopSamples>;

  struct Delivery {
    const Block& samples;
    std::uint32_t lost_samples;  ///< Just before these.
  };

  /// For the interrupt: the block to fill now, and the one after it.
  Block& filling() { return blocks_[filled_.load(std::memory_order_relaxed) % 2]; }
  Block& next() { return blocks_[(filled_.load(std::memory_order_relaxed) + 1) % 2]; }
  void mark_filled() {
    filled_.store(filled_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  /// For the main loop.
  [[nodiscard]] bool is_ready() const { return filled_.load(std::memory_order_acquire) != taken_; }
  Delivery take() {
    const std::uint32_t filled = filled_.load(std::memory_order_acquire);
    const std::uint32_t lost = filled - taken_ - 1;
    taken_ = filled;
    overruns_ += lost;
    return {blocks_[(filled - 1) % 2], lost * std::uint32_t{cochlet::kHopSamples}};
  }
  /// Blocks lost so far.
  [[nodiscard]] std::uint32_t overruns() const { return overruns_; }

 private:
  alignas(4) std::array<Block, 2> blocks_{};
  std::atomic<std::uint32_t> filled_ = 0;
  std::uint32_t taken_ = 0;
  std::uint32_t overruns_ = 0;
};

}  // namespace firmware
