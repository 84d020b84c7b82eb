// Runs the recursions of <cochlet/hmm/recursions.hpp> over a graph's steps.
#pragma once

#include <cochlet/hmm/arithmetic.hpp>
#include <cochlet/hmm/recursions.hpp>
#include <cochlet/hmm/transitions.hpp>
#include <type_traits>

#include "graph.hpp"

namespace cochlet::hmm {

using Plain = Scaled<double>;
using Logs = FloatLog<double>;

template <class Numbers>
constexpr bool kIsPlain = std::is_same_v<Numbers, Plain>;

template <class Numbers>
double to_probability(double value) {
  return kIsPlain<Numbers> ? value : std::exp(value);
}

/// A stage as a transition structure.
template <class Numbers>
struct StageView {
  using Arithmetic = Numbers;
  using State = std::uint16_t;

  const Stage& stage;
  const double* weights;
  std::size_t width;

  [[nodiscard]] std::size_t states() const { return width; }

  template <class Visitor>
  void for_each_run(Visitor visit) const {
    for (const auto [shape, source, target, count, weight] : stage.runs) {
      if (shape == Run::kFanOut) {
        visit(FanOut<double>{source, target, count, weights + weight});
      } else if (shape == Run::kDiagonal) {
        visit(Diagonal<double>{source, target, count, weights + weight});
      } else {
        visit(TiedDiagonal<double>{source, target, count, weights + weight});
      }
    }
  }
};

/// A few columns of a dense matrix, as a transition structure in which a "state" is a vector of
/// states. The recursions then keep the whole strip in registers.
template <class Numbers, std::size_t Vectors>
struct Strip {
  struct Arithmetic {
    using Value = Lanes;
    static constexpr Lanes kZero = Numbers::kZero - Lanes{};
    [[gnu::always_inline]] static Lanes times(Lanes a, Lanes b) {
      return kIsPlain<Numbers> ? a * b : a + b;
    }
    [[gnu::always_inline]] static Lanes plus(Lanes a, Lanes b) { return a + b; }
  };
  using State = LaneBits;

  struct Source {
    std::size_t index;
    [[gnu::always_inline]] explicit operator LaneBits() const { return index + LaneBits{}; }
  };
  struct Previous {
    const double* values;
    [[gnu::always_inline]] Lanes operator[](Source source) const {
      return spread(values[source.index]);
    }
  };
  struct Row {
    static constexpr std::size_t first_target = 0;  // NOLINT(readability-identifier-naming)
    static constexpr std::size_t count = Vectors;   // NOLINT(readability-identifier-naming)
    Source from;
    const double* weights;

    [[nodiscard]] Source source(std::size_t /*arc*/) const { return from; }
    [[nodiscard, gnu::always_inline]] Lanes weight(std::size_t arc) const {
      return load(weights + arc * kLanes);
    }
  };

  const double* columns;
  std::size_t width;

  static constexpr std::size_t states() { return Vectors; }

  template <class Visitor>
  void for_each_run(Visitor visit) const {
    for (std::size_t row = 0; row < width; ++row) visit(Row{{row}, columns + row * width});
  }
};

/// Calls `visit(strip, first_column)` for strips of at most `Vectors` that cover a square matrix.
template <class Numbers, std::size_t Vectors, class Visitor>
void for_each_strip(const double* matrix, std::size_t width, Visitor visit, std::size_t first = 0) {
  for (; first + Vectors * kLanes <= width; first += Vectors * kLanes) {
    visit(Strip<Numbers, Vectors>{matrix + first, width}, first);
  }
  if constexpr (Vectors > 1) for_each_strip<Numbers, Vectors / 2>(matrix, width, visit, first);
}

/// A `Width` other than 0 promises that every step is one dense stage of that width.
template <class Numbers, std::size_t Width = 0>
class Stepper {
 public:
  using Arithmetic = Numbers;

  explicit Stepper(const Graph& graph)
      : weights_(kIsPlain<Numbers> ? graph.weights.data() : graph.log_weights.data()),
        width_(graph.width),
        between_((graph.depth + 2) * graph.width),
        hops_(graph.depth * graph.width) {}

  [[nodiscard]] std::size_t width() const { return Width != 0 ? Width : width_; }

  void sum(const Step& step, const double* previous, double* next) {
    const std::size_t last = last_stage(step);
    for (std::size_t index = 0; index <= last; ++index) {
      double* after = index == last ? next : between(index);
      const Stage& stage = step[index];
      if (kIsPlain<Numbers> && is_dense(stage)) {
        sum_dense(weights_ + stage.runs[0].weight, previous, after);
      } else {
        sum_arcs(view(stage), previous, after);
      }
      previous = after;
    }
  }

  void best(const Step& step, const double* previous, double* next, std::uint16_t* sources) {
    const std::size_t last = last_stage(step);
    for (std::size_t index = 0; index <= last; ++index) {
      double* after = index == last ? next : between(index);
      std::uint16_t* from = index == last ? sources : &hops_[index * width()];
      if (is_dense(step[index])) {
        best_dense(weights_ + step[index].runs[0].weight, previous, after, from);
      } else {
        best_arcs(view(step[index]), previous, after, from);
      }
      previous = after;
    }
    for (std::size_t index = last; index-- > 0;) {
      const std::uint16_t* hop = &hops_[index * width()];
      for (std::size_t state = 0; state < width(); ++state) sources[state] = hop[sources[state]];
    }
  }

  /// Turns one frame's `filtered` values, at any scale, into posteriors, given the next frame's.
  /// Each arc takes its share of its target's posterior, so no emission is needed again. Adds those
  /// shares to `counts`, unless that is null.
  void smooth(const Step& step, double* filtered, const double* later, double* counts) {
    const std::size_t last = last_stage(step);
    Lanes small[2][std::max<std::size_t>(Width / kLanes, 1)];
    double* ratios = Width != 0 ? reinterpret_cast<double*>(small[0]) : between(last);
    double* pulled = Width != 0 ? reinterpret_cast<double*>(small[1]) : between(last + 1);
    sum(step, filtered, ratios);
    for (std::size_t state = 0; state < width(); state += kLanes) {
      const Lanes predicted = load(ratios + state);
      const Lanes ratio = kIsPlain<Numbers> ? load(later + state) * (1.0 / predicted)
                                            : load(later + state) - predicted;
      const double least = kIsPlain<Numbers> ? std::numeric_limits<double>::min() : Logs::kZero;
      store(predicted > least ? ratio : spread(Numbers::kZero), ratios + state);
    }
    for (std::size_t index = last + 1; index-- > 0;) {
      const Stage& stage = step[index];
      if (counts != nullptr)
        count(stage, index == 0 ? filtered : between(index - 1), ratios, counts);
      if (kIsPlain<Numbers> && is_dense(stage)) {
        sum_dense(stage.transposed.data(), ratios, pulled);
      } else {
        sum_arcs_backward(view(stage), ratios, pulled);
      }
      std::swap(ratios, pulled);
    }
    multiply(filtered, ratios, filtered);
  }

  /// The backward recursion, in place.
  void pull(const Step& step, double* values) {
    for (std::size_t index = step.size(); index-- > 0;) {
      sum_arcs_backward(view(step[index]), values, between(0));
      std::copy_n(between(0), width(), values);
    }
  }

  void multiply(const double* a, const double* b, double* product) const {
    for (std::size_t state = 0; state < width(); state += kLanes) {
      store(Strip<Numbers, 1>::Arithmetic::times(load(a + state), load(b + state)),
            product + state);
    }
  }

 private:
  static std::size_t last_stage(const Step& step) { return Width != 0 ? 0 : step.size() - 1; }
  static bool is_dense(const Stage& stage) { return Width != 0 || stage.is_dense(); }
  double* between(std::size_t index) { return &between_[index * width()]; }
  [[nodiscard]] StageView<Numbers> view(const Stage& stage) const {
    return {stage, weights_, width()};
  }

  void sum_dense(const double* matrix, const double* previous, double* next) const {
    for_each_strip<Numbers, 8>(matrix, width(), [=]<class Part>(Part strip, std::size_t first) {
      Lanes sums[Part::states()];
      sum_arcs(strip, typename Part::Previous{previous}, sums);
      for (std::size_t at = 0; at < Part::states(); ++at)
        store(sums[at], next + first + at * kLanes);
    });
  }

  void best_dense(const double* matrix, const double* previous, double* next,
                  std::uint16_t* sources) const {
    for_each_strip<Numbers, 4>(matrix, width(), [=]<class Part>(Part strip, std::size_t first) {
      Lanes best[Part::states()];
      LaneBits from[Part::states()];
      best_arcs(strip, typename Part::Previous{previous}, best, from);
      for (std::size_t at = 0; at < Part::states(); ++at) {
        using Narrow [[gnu::vector_size(kLanes * sizeof(std::uint16_t))]] = std::uint16_t;
        const Narrow narrow = __builtin_convertvector(from[at], Narrow);
        store(best[at], next + first + at * kLanes);
        std::memcpy(sources + first + at * kLanes, &narrow, sizeof narrow);
      }
    });
  }

  void count(const Stage& stage, const double* before, const double* ratios, double* counts) const {
    if (kIsPlain<Numbers> && is_dense(stage)) {
      const double* weights = weights_ + stage.runs[0].weight;
      double* sums = counts + stage.runs[0].weight;
      for (std::size_t row = 0; row < width(); ++row, weights += width(), sums += width()) {
        const double source = before[row];
        if (Width == 0 && source == 0) continue;
        for (std::size_t to = 0; to < width(); to += kLanes) {
          store(load(sums + to) + source * load(weights + to) * load(ratios + to), sums + to);
        }
      }
      return;
    }
    view(stage).for_each_run([&]<std::size_t SourceStep, std::size_t WeightStep>(
                                 const ArcRun<double, SourceStep, WeightStep> run) {
      double* __restrict sums = counts + (run.weights - weights_);
      for (std::size_t arc = 0; arc < run.count; ++arc) {
        const double through = Numbers::times(before[run.source(arc)], run.weight(arc));
        sums[arc * WeightStep] +=
            to_probability<Numbers>(Numbers::times(through, ratios[run.first_target + arc]));
      }
    });
  }

  const double* weights_;
  std::size_t width_;
  Buffer between_;
  std::vector<std::uint16_t> hops_;
};

/// Certainty in state 0, where the opening step begins.
template <class Numbers>
Buffer origin_of(const Graph& graph) {
  Buffer origin(graph.width, Numbers::kZero);
  origin[0] = Numbers::kOne;
  return origin;
}

/// The probability of each state at the first frame.
template <class Numbers>
Buffer start_of(const Graph& graph) {
  Buffer start(graph.width);
  Stepper<Numbers>(graph).sum(graph.opening, origin_of<Numbers>(graph).data(), start.data());
  return start;
}

}  // namespace cochlet::hmm
