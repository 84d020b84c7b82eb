#pragma once

#include <optional>

#include "factorial.hpp"

namespace cochlet::hmm {

/// A valid model and whichever of the two engines serves it.
struct Compiled {
  Compiled(Model valid, const Approximation& approximation) : model(std::move(valid)) {
    if (is_exact(model, approximation)) {
      engine.emplace(model);
    } else {
      chainwise.emplace(model, approximation);
    }
  }
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;

  [[nodiscard]] const Engine& exact_engine() const {
    if (!engine) throw Error("this needs exact inference, and the factorial model is approximated");
    return *engine;
  }
  [[nodiscard]] double log_likelihood(const Sequence& sequence) const {
    return engine ? engine->log_likelihood(sequence) : chainwise->log_likelihood(sequence);
  }

  Model model;
  std::optional<Engine> engine;
  std::optional<ChainwiseEngine> chainwise;
};

}  // namespace cochlet::hmm
