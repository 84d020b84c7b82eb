#include "host_spotter.hpp"

#include <algorithm>
#include <cmath>
#include <host/text.hpp>
#include <numeric>

namespace cochlet::train {

SpotterSetup::SpotterSetup(ModelFile file)
    : model(std::move(file)), keywords(model->keyword_count()) {
  std::iota(keywords.begin(), keywords.end(), 0);
}

HostSpotter::HostSpotter(const SpotterSetup& setup)
    : model_(setup.model), memory_(memory_bytes(model_->capacity())) {
  const Status status = open(*model_, memory_, {}, setup.front_end);
  if (status != Status::kOk) throw std::runtime_error(describe(status));
  for (std::size_t index = 0; index < model_->keyword_count(); ++index) {
    keywords().set_enabled(index, std::ranges::count(setup.keywords, index) > 0);
    if (setup.threshold) keywords().set_threshold(index, *setup.threshold);
  }
}

std::optional<std::size_t> find_keyword(const Model& model, std::string_view name) {
  const std::string plain = host::plain_name(name);
  std::optional<std::size_t> alike;
  for (std::size_t index = 0; index < model.keyword_count(); ++index) {
    const std::string_view candidate = model.keyword(index).name();
    if (candidate == name) return index;
    if (!alike && host::plain_name(candidate) == plain) alike = index;
  }
  return alike;
}

Score to_log_odds(double confidence) {
  constexpr double kLimit = Keyword::kMaxScore;
  const double steps = (std::log(confidence) - std::log1p(-confidence)) * kNat;
  return static_cast<Score>(std::ceil(std::clamp(steps, -kLimit, kLimit)));
}

double to_confidence(Score log_odds) { return 1 / (1 + std::exp(-to_nats(log_odds))); }

}  // namespace cochlet::train
