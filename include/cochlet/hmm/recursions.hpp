// The recursions over one frame's arcs. No array may overlap another. `previous` is a pointer, or
// acts as one: the host gives one that spreads each value over the lanes of a vector.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace cochlet::hmm {

/// On a microcontroller, skipping a store costs less than choosing what to store.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
inline constexpr bool kBranchesAreCheap = true;
#else
inline constexpr bool kBranchesAreCheap = false;
#endif

template <class Transitions>
using ValueOf = typename Transitions::Arithmetic::Value;

/// One frame's likelihood under each state.
template <class Numbers, std::size_t States>
struct Scores {
  std::array<typename Numbers::Value, States> values;
  /// The log of what was divided out of them to keep plain probabilities in range.
  typename Numbers::Logs::Value log_divisor = 0;
};

template <class Transitions>
constexpr void fill_with_start(const Transitions& transitions, ValueOf<Transitions>* next) {
  for (std::size_t state = 0; state < transitions.states(); ++state) {
    next[state] = transitions.start(state);
  }
}

/// next[j] = the sum over i of previous[i] x a(i, j).
template <class Transitions, class Values>
constexpr void sum_arcs(const Transitions& transitions, const Values previous,
                        ValueOf<Transitions>* next) {
  using Numbers = typename Transitions::Arithmetic;
  std::fill_n(next, transitions.states(), Numbers::kZero);
  transitions.for_each_run([=](const auto run) {
    auto* __restrict sums = next + run.first_target;
    for (std::size_t arc = 0; arc < run.count; ++arc) {
      const auto through = Numbers::times(previous[run.source(arc)], run.weight(arc));
      sums[arc] = Numbers::plus(sums[arc], through);
    }
  });
}

/// The backward recursion: previous[i] = the sum over j of a(i, j) x next[j].
template <class Transitions>
constexpr void sum_arcs_backward(const Transitions& transitions, const ValueOf<Transitions>* next,
                                 ValueOf<Transitions>* previous) {
  using Numbers = typename Transitions::Arithmetic;
  std::fill_n(previous, transitions.states(), Numbers::kZero);
  transitions.for_each_run([=](const auto run) {
    auto* __restrict sums = previous;
    for (std::size_t arc = 0; arc < run.count; ++arc) {
      const auto through = Numbers::times(next[run.first_target + arc], run.weight(arc));
      sums[run.source(arc)] = Numbers::plus(sums[run.source(arc)], through);
    }
  });
}

/// next[j] = the largest previous[i] x a(i, j), and sources[j] = that i. The earlier run wins a
/// tie.
template <class Transitions, class Values>
constexpr void best_arcs(const Transitions& transitions, const Values previous,
                         ValueOf<Transitions>* next, typename Transitions::State* sources) {
  using Numbers = typename Transitions::Arithmetic;
  using State = typename Transitions::State;
  std::fill_n(next, transitions.states(), Numbers::kZero);
  std::fill_n(sources, transitions.states(), State{0});
  transitions.for_each_run([=](const auto run) {
    auto* __restrict best = next + run.first_target;
    auto* __restrict from = sources + run.first_target;
    for (std::size_t arc = 0; arc < run.count; ++arc) {
      const auto through = Numbers::times(previous[run.source(arc)], run.weight(arc));
      const auto better = through > best[arc];
      if constexpr (kBranchesAreCheap) {
        if (!better) continue;
      }
      best[arc] = better ? through : best[arc];
      from[arc] = better ? static_cast<State>(run.source(arc)) : from[arc];
    }
  });
}

/// Sets `weights` to `prior` x `scores`, divided by their combination (a sum or a maximum), and
/// returns that divisor. Dividing at every frame keeps a stream of any length in range.
///
/// A zero divisor means that the frame was impossible. `weights` then holds the prior alone or, if
/// every path has ended, the start, so that the stream can go on.
template <class Transitions, class Combine>
constexpr ValueOf<Transitions> observe(const Transitions& transitions,
                                       const ValueOf<Transitions>* prior,
                                       const ValueOf<Transitions>* scores,
                                       ValueOf<Transitions>* __restrict weights, Combine combine) {
  using Numbers = typename Transitions::Arithmetic;
  const std::size_t states = transitions.states();
  const auto normalise = [&](auto weight_of) {
    auto divisor = Numbers::kZero;
    for (std::size_t state = 0; state < states; ++state) {
      weights[state] = weight_of(state);
      divisor = combine(divisor, weights[state]);
    }
    if (Numbers::is_zero(divisor)) return Numbers::kZero;
    for (std::size_t state = 0; state < states; ++state) {
      weights[state] = Numbers::over(weights[state], divisor);
    }
    return divisor;
  };
  const auto divisor =
      normalise([=](std::size_t s) { return Numbers::times(prior[s], scores[s]); });
  if (Numbers::is_zero(divisor) &&
      Numbers::is_zero(normalise([=](std::size_t s) { return prior[s]; }))) {
    fill_with_start(transitions, weights);
  }
  return divisor;
}

/// The log of a product of per-frame divisors. It stays impossible once one of them is zero.
template <class Numbers>
class LogProduct {
 public:
  /// Returns false if `factor` is zero.
  constexpr bool include(typename Numbers::Value factor) {
    const bool possible = !Numbers::is_zero(factor);
    const bool alive = possible && total_ != Numbers::kImpossible;
    total_ = alive ? total_ + Numbers::log_of(factor) : Numbers::kImpossible;
    return possible;
  }
  constexpr void include_log(typename Numbers::Logs::Value log) {
    if (log != 0 && total_ != Numbers::kImpossible) total_ += Numbers::Logs::log_of(log);
  }
  [[nodiscard]] constexpr double nats() const { return Numbers::to_nats(total_); }

 private:
  typename Numbers::Total total_ = 0;
};

}  // namespace cochlet::hmm
