#pragma once

#include <cochlet/hmm/recursions.hpp>
#include <span>

namespace cochlet::hmm {

/// The online forward filter, in the caller's memory: 2 x states values.
///
/// Give `step` each frame's likelihood under every state. `posterior` is then P(state | the frames
/// so far). Both are in the transitions' arithmetic.
template <class Transitions>
class BasicForwardFilter {
 public:
  using Numbers = typename Transitions::Arithmetic;
  using Value = typename Numbers::Value;

  constexpr BasicForwardFilter() = default;
  constexpr BasicForwardFilter(const Transitions& transitions, std::span<Value> values)
      : transitions_(transitions), values_(values.data()) {}

  /// Returns false if no state could have produced the frame. The filter then keeps its prediction,
  /// and the log-likelihood is minus infinity until `reset`.
  constexpr bool step(std::span<const Value> scores) {
    Value* prior = values_ + transitions_.states();
    if (started_) {
      sum_arcs(transitions_, values_, prior);
    } else {
      fill_with_start(transitions_, prior);
    }
    started_ = true;
    const auto sum = [](Value total, Value term) {
      // Most states are out of reach, and each sum would have to wait for the one before.
      if constexpr (requires { Numbers::kReach; }) {
        if (term <= total - Numbers::kReach) [[likely]]
          return total;
      }
      return Numbers::plus(total, term);
    };
    return likelihood_.include(observe(transitions_, prior, scores.data(), values_, sum));
  }

  template <std::size_t States>
  constexpr bool step(const Scores<Numbers, States>& scores) {
    likelihood_.include_log(scores.log_divisor);
    return step(scores.values);
  }

  /// For an input-output model: the transitions of later steps, over the same states.
  constexpr void use(const Transitions& transitions) { transitions_ = transitions; }

  /// Writes P(the next frame's state | the frames so far), after the first `step`.
  constexpr void predict(std::span<Value> next) const {
    sum_arcs(transitions_, values_, next.data());
  }

  /// Meaningful after the first `step`.
  [[nodiscard]] constexpr std::span<const Value> posterior() const {
    return {values_, transitions_.states()};
  }
  /// The natural log of P(the frames so far).
  [[nodiscard]] constexpr double log_likelihood() const { return likelihood_.nats(); }

  constexpr void reset() {
    started_ = false;
    likelihood_ = {};
  }

 private:
  Transitions transitions_{};
  Value* values_ = nullptr;
  LogProduct<Numbers> likelihood_;
  bool started_ = false;
};

/// A forward filter that holds its own memory, for a state count known at compile time.
template <class Transitions>
class ForwardFilter : public BasicForwardFilter<Transitions> {
 public:
  explicit constexpr ForwardFilter(const Transitions& transitions)
      : BasicForwardFilter<Transitions>(transitions, memory_) {}
  ForwardFilter(const ForwardFilter&) = delete;
  ForwardFilter& operator=(const ForwardFilter&) = delete;

 private:
  ValueOf<Transitions> memory_[2 * Transitions::kStates]{};
};

}  // namespace cochlet::hmm
