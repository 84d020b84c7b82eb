// Transition structures. A structure is a cheap view that names its `Arithmetic` and its `State`
// type and has three members:
//
//   std::size_t states() const;
//   Value start(std::size_t state) const;
//   void for_each_run(Visitor visit) const;  // visit(run) for runs that hold each arc once
//
// The recursions see only runs, so a step costs as much as there are arcs, and vectorises.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace cochlet::hmm {

/// `count` arcs into consecutive states. Their sources and their weights are each either
/// consecutive (a step of 1) or all the same (a step of 0).
template <class Value, std::size_t SourceStep, std::size_t WeightStep>
struct ArcRun {
  std::size_t first_source;
  std::size_t first_target;
  std::size_t count;
  const Value* weights;

  [[nodiscard]] constexpr std::size_t source(std::size_t arc) const {
    return first_source + arc * SourceStep;
  }
  [[nodiscard]] constexpr Value weight(std::size_t arc) const { return weights[arc * WeightStep]; }
};

template <class Value>
using FanOut = ArcRun<Value, 0, 1>;
template <class Value>
using Diagonal = ArcRun<Value, 1, 1>;
template <class Value>
using TiedDiagonal = ArcRun<Value, 1, 0>;

/// Any state may follow any other. `matrix` has one row for each source.
template <class Numbers, std::size_t States = std::dynamic_extent>
struct DenseTransitions {
  using Arithmetic = Numbers;
  using Value = typename Numbers::Value;
  using State = std::uint16_t;
  static constexpr std::size_t kStates = States;

  std::span<const Value, States> initial;
  std::span<const Value> matrix;

  [[nodiscard]] constexpr std::size_t states() const { return initial.size(); }
  [[nodiscard]] constexpr Value start(std::size_t state) const { return initial[state]; }

  template <class Visitor>
  constexpr void for_each_run(Visitor visit) const {
    for (std::size_t source = 0; source < states(); ++source) {
      visit(FanOut<Value>{source, 0, states(), &matrix[source * states()]});
    }
  }
};

/// Left to right. `diagonals[jump * states + source]` is the weight of going `jump` states on.
template <class Numbers, std::size_t States = std::dynamic_extent>
struct BandedTransitions {
  using Arithmetic = Numbers;
  using Value = typename Numbers::Value;
  using State = std::uint16_t;
  static constexpr std::size_t kStates = States;

  std::span<const Value, States> initial;
  std::span<const Value> diagonals;

  [[nodiscard]] constexpr std::size_t states() const { return initial.size(); }
  [[nodiscard]] constexpr Value start(std::size_t state) const { return initial[state]; }

  template <class Visitor>
  constexpr void for_each_run(Visitor visit) const {
    for (std::size_t jump = 0; jump < states() && jump * states() < diagonals.size(); ++jump) {
      visit(Diagonal<Value>{0, jump, states() - jump, &diagonals[jump * states()]});
    }
  }
};

/// Arcs from one state into `count` consecutive states.
struct SparseRun {
  std::uint16_t source;
  std::uint16_t first_target;
  std::uint16_t count = 1;
};

/// Only the arcs that are listed. `weights` has one for each, in the order of the runs.
template <class Numbers, std::size_t States = std::dynamic_extent>
struct SparseTransitions {
  using Arithmetic = Numbers;
  using Value = typename Numbers::Value;
  using State = std::uint16_t;
  static constexpr std::size_t kStates = States;

  std::span<const Value, States> initial;
  std::span<const SparseRun> runs;
  std::span<const Value> weights;

  [[nodiscard]] constexpr std::size_t states() const { return initial.size(); }
  [[nodiscard]] constexpr Value start(std::size_t state) const { return initial[state]; }

  template <class Visitor>
  constexpr void for_each_run(Visitor visit) const {
    const Value* next = weights.data();
    for (const SparseRun run : runs) {
      visit(FanOut<Value>{run.source, run.first_target, run.count, next});
      next += run.count;
    }
  }
};

}  // namespace cochlet::hmm
