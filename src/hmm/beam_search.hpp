#pragma once

#include <cochlet/hmm/host/model.hpp>

namespace cochlet::hmm {

/// A good path through a factorial model, from a beam of its joint states. Each of `parts` is one
/// chain and its means; the noise has unit variance. The path is only a first guess: it may break
/// the chains' rules.
States beam_search(std::span<const Model> parts, const Matrix& frames, const States& labels);

}  // namespace cochlet::hmm
