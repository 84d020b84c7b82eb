#pragma once

#include <train/scorecard.hpp>

namespace cochlet::cli {

/// Everything that `eval` has to tell.
struct EvalReport {
  const Model& model;
  const train::TrialPlan& plan;
  const train::Trial& trial;
  const train::Scorecard& card;
  double false_alarms_per_hour;

  /// Lists at most `most_mistakes` of each kind.
  [[nodiscard]] std::string table(std::size_t most_mistakes) const;
  [[nodiscard]] std::string json() const;
  void save_curves(const std::filesystem::path& path) const;

  [[nodiscard]] std::string_view class_name(std::size_t index) const;
  [[nodiscard]] std::string conditions() const;
};

}  // namespace cochlet::cli
