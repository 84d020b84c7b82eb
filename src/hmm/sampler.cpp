#include <cochlet/hmm/host/sampler.hpp>
#include <map>
#include <utility>

#include "gaussian.hpp"
#include "graph.hpp"
#include "linear_algebra.hpp"

namespace cochlet::hmm {

class Sampler::Walk {
 public:
  Walk(Model model, std::uint64_t seed) : model_(std::move(model)), random_(seed) {
    validate(model_);
    const Chain& chain = model_.chains[0];
    for (const auto [from, to] : chain.arcs)
      arcs_.emplace(from * chain.states.size() + to, arcs_.size());
    const auto* gaussian = std::get_if<Gaussian>(&model_.emission);
    for (std::size_t row = 0;
         gaussian != nullptr && gaussian->is_full() && row < gaussian->means.rows(); ++row) {
      roots_.push_back(cholesky(covariance_of(*gaussian, row)));
    }
    restart();
  }

  void restart() {
    places_.assign(model_.chains.size(), {});
    past_.clear();
    has_ended_ = false;
  }

  Sequence draw(std::size_t frames, std::span<const std::uint16_t> inputs) {
    const std::size_t kinds = model_.inputs.size();
    if (!inputs.empty() && (inputs.size() != frames || std::ranges::max(inputs) >= kinds)) {
      throw Error("expected one of the model's inputs for each frame");
    }
    Sequence sequence{{frame_size(model_)}};
    for (std::size_t frame = 0; frame < frames && !has_ended_; ++frame) {
      std::size_t input = 0;
      if (kinds > 0) input = inputs.empty() ? random_.below(kinds) : inputs[frame];
      for (std::size_t chain = 0; chain < places_.size(); ++chain)
        move(model_.chains[chain], input, places_[chain]);
      if (has_ended_) break;
      if (kinds > 0) sequence.inputs.push_back(static_cast<std::uint16_t>(input));
      for (const Place& place : places_)
        sequence.labels.push_back(static_cast<std::uint16_t>(place.state));
      std::visit([&](const auto& emission) { emit(emission, sequence.frames.values); },
                 model_.emission);
    }
    return sequence;
  }

 private:
  struct Place {
    bool has_started = false;
    std::size_t state = 0;
    std::size_t history = 0;
    std::size_t frames_left = 0;
    std::size_t unit = 0;
  };

  void move(const Chain& chain, std::size_t input, Place& place) {
    const std::size_t size = chain.states.size();
    const bool is_first = !std::exchange(place.has_started, true);
    if (is_first) place.state = place.history = random_.choose(chain.start);
    const std::size_t from = place.state;
    if (place.frames_left == 0 && (!is_first || !arcs_.empty())) {
      const auto row = chain.transitions[input * history_count(size, chain.order) + place.history];
      has_ended_ = has_ended_ || total_of(row) == 0;
      place.state = random_.choose(row);
      place.history = extend_history(place.history, place.state, chain);
    }
    if (has_ended_) return;
    if (place.frames_left > 0) {
      --place.frames_left;
    } else if (!chain.durations.empty()) {
      place.frames_left = random_.choose(chain.durations[place.state]);
    }
    place.unit = arcs_.empty() ? input * size + place.state : arcs_.at(from * size + place.state);
  }

  void emit(const Observed& /*emission*/, std::vector<double>& values) {
    values.push_back(static_cast<double>(places_[0].state));
  }

  void emit(const Categorical& table, std::vector<double>& values) {
    values.push_back(static_cast<double>(random_.choose(table.probabilities[places_[0].unit])));
  }

  // A Dirichlet draw about the priors, with one more count for the true state, has just the density
  // that the model assumes: proportional to that state's output over its prior.
  void emit(const Hybrid& hybrid, std::vector<double>& values) {
    for (const double prior : hybrid.priors) values.push_back(random_.gamma_below_one(prior));
    const auto outputs = std::span(values).last(hybrid.priors.size());
    outputs[places_[0].state] += random_.exponential();
    normalise(outputs);
  }

  void emit(const Gaussian& gaussian, std::vector<double>& values) {
    const std::size_t unit = places_[0].unit;
    const std::size_t row = unit * gaussian.components() + random_.choose(gaussian.weights[unit]);
    std::vector<double> frame = mean_after(gaussian, row, past_);
    for (std::size_t chain = 1, first = 0; chain < places_.size(); ++chain) {
      first += model_.chains[chain - 1].states.size();
      add_scaled(frame, gaussian.means[first + places_[chain].state]);
    }
    for (std::size_t j = 0; j < frame.size(); ++j) {
      const double noise = random_.normal();
      if (roots_.empty()) frame[j] += std::sqrt(gaussian.variances[row][j]) * noise;
      for (std::size_t i = j; !roots_.empty() && i < frame.size(); ++i)
        frame[i] += roots_[row][i][j] * noise;
    }
    if (!std::ranges::all_of(frame,
                             [](double value) { return std::abs(value) <= kMaxMagnitude; })) {
      throw Error("the frames grow without bound: the regression is unstable");
    }
    values.insert(values.end(), frame.begin(), frame.end());
    past_.insert(past_.end(), frame.begin(), frame.end());
    if (past_.size() > gaussian.lags() * frame.size())
      past_.erase(past_.begin(), past_.begin() + std::ssize(frame));
  }

  Model model_;
  Random random_;
  std::map<std::size_t, std::size_t> arcs_;  // From a cell of the transitions to its arc.
  std::vector<Matrix> roots_;
  std::vector<Place> places_;
  std::vector<double> past_;
  bool has_ended_ = false;
};

Sampler::Sampler(Model model, std::uint64_t seed)
    : walk_(std::make_unique<Walk>(std::move(model), seed)) {}
Sampler::Sampler(Sampler&&) noexcept = default;
Sampler& Sampler::operator=(Sampler&&) noexcept = default;
Sampler::~Sampler() = default;

void Sampler::restart() { walk_->restart(); }
Sequence Sampler::draw(std::size_t frames, std::span<const std::uint16_t> inputs) {
  return walk_->draw(frames, inputs);
}

}  // namespace cochlet::hmm
