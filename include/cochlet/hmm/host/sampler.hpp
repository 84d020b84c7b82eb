// Ancestral sampling.
#pragma once

#include <cochlet/hmm/host/model.hpp>
#include <memory>

namespace cochlet::hmm {

class Sampler {
 public:
  Sampler(Model model, std::uint64_t seed);
  Sampler(Sampler&&) noexcept;
  Sampler& operator=(Sampler&&) noexcept;
  ~Sampler();

  /// Begins a new sequence.
  void restart();
  /// Draws its next frames, with their states as labels. There are fewer if it comes to a state
  /// that leads nowhere. A model with inputs takes one for each frame, or else draws them evenly.
  Sequence draw(std::size_t frames, std::span<const std::uint16_t> inputs = {});

 private:
  class Walk;
  std::unique_ptr<Walk> walk_;
};

}  // namespace cochlet::hmm
