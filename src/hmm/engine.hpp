// Exact inference over whole sequences, for every model of the family.
#pragma once

#include "emitter.hpp"
#include "graph.hpp"

namespace cochlet::hmm {

/// Expected counts and sums over some sequences.
struct Statistics {
  std::vector<double> counts;  ///< One for each of `parameters_of` the chains.
  std::vector<double> emission;
  double log_likelihood = 0;
  std::size_t frames = 0;
  std::size_t skipped = 0;

  void add(const Statistics& other, double factor = 1);
};

/// A graph and its emitter. Every log-likelihood is minus infinity for an impossible sequence, and
/// the other results are then meaningless.
class Engine {
 public:
  explicit Engine(const Model& model) : Engine(model, make_emitter(model)) {}
  Engine(const Model& model, std::unique_ptr<Emitter> emitter);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const Emitter& emitter() const { return *emitter_; }

  [[nodiscard]] double log_likelihood(const Sequence& sequence) const;
  /// Fills `lattice` with a padded row of the graph's posteriors for each frame, and adds to the
  /// `counts` of the chains' parameters unless they are empty. Returns the log-likelihood.
  double smooth(const Sequence& sequence, Matrix& lattice, std::span<double> counts = {}) const;
  /// Fills `path` with the graph's best states, and returns their log-probability.
  double decode(const Sequence& sequence, States& path) const;

  /// Adds a sequence to `statistics`. `lattice` is room to work in.
  void accumulate(const Sequence& sequence, Matrix& lattice, Statistics& statistics) const;

 private:
  Graph graph_;
  std::unique_ptr<Emitter> emitter_;
};

/// Scores the graph's states, by way of their units, and rules out those that labels forbid.
class StateScorer {
 public:
  explicit StateScorer(const Engine& engine);

  /// The most frames in a block: their rows stay in the first-level cache.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  /// These return padded rows, as `Emitter` writes them, that last until the next call.
  double* log_scores(Block block);
  double* scores(Block block, double& log_divisor);

 private:
  double* to_states(Block block, double zero);

  const Graph& graph_;
  const Emitter& emitter_;
  std::size_t capacity_;
  Buffer units_;
  Buffer states_;
};

}  // namespace cochlet::hmm
