#include "spotter_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <host/files.hpp>
#include <numeric>
#include <set>

namespace cochlet::cli {
namespace {

std::string model_help() { return "A .cochlet file, or built in: " + train::built_in_names(); }

}  // namespace

void SpotterOptions::add_without_threshold(Command& command) {
  command.option("-m,--model", "MODEL", &model, model_help());
  command.option("-k,--keyword", "WORD", &keywords, "Use only this keyword; may be repeated");
  command.option("--front-end", "", &front_end, "integer is what a chip without an FPU runs")
      .choices({"float", "integer"});
}

void SpotterOptions::add_to(Command& command) {
  add_without_threshold(command);
  command
      .option("--threshold", "P", &threshold,
              "The least confidence to report, from 0 to 1; by default each keyword's own")
      .range(0, 1);
}

train::SpotterSetup SpotterOptions::load() const {
  train::SpotterSetup setup{train::ModelFile::load(model)};
  if (setup.model->keyword_count() == 0) {
    throw host::FileError(model, "the model has no keywords: add some with train or enroll");
  }
  setup.keywords = find_keywords(*setup.model, keywords);
  if (threshold) setup.threshold = train::to_log_odds(*threshold);
  setup.front_end = front_end == "integer" ? integer_front_end : float_front_end;
  return setup;
}

void ModelArgument::add_to(Command& command) {
  command.option("MODEL", "", &positional_, model_help());
  command.option("-m,--model", "MODEL", &option_,
                 fmt::format("The same; {} by default", kDefaultModel));
  command.option("-k,--keyword", "WORD", &keywords_, "Keep only this keyword; may be repeated");
}

std::string ModelArgument::name() const {
  if (!positional_.empty() && !option_.empty()) throw UsageError("give one model, not two");
  const std::string given = positional_ + option_;
  return given.empty() ? kDefaultModel : given;
}

train::ModelFile ModelArgument::load() const {
  return keywords_.empty() ? train::ModelFile::load(name()) : load_stripped();
}

train::ModelFile ModelArgument::load_stripped() const {
  const train::ModelFile model = train::ModelFile::load(name());
  std::vector<Bytes> records;
  for (const std::size_t index : find_keywords(*model, keywords_)) {
    records.push_back(model->keyword(index).bytes());
  }
  return model.with_keywords(records);
}

std::vector<std::size_t> find_keywords(const Model& model, std::span<const std::string> names) {
  std::vector<std::size_t> all(model.keyword_count());
  std::iota(all.begin(), all.end(), 0);
  if (names.empty()) return all;

  std::set<std::size_t> found;
  for (const std::string& name : names) {
    const std::optional<std::size_t> index = train::find_keyword(model, name);
    if (!index) {
      std::vector<std::string_view> choices;
      for (const std::size_t each : all) choices.push_back(model.keyword(each).name());
      throw UsageError(
          fmt::format("the model has no keyword {:?}. It has: {}", name,
                      choices.empty() ? "none" : fmt::to_string(fmt::join(choices, ", "))));
    }
    found.insert(*index);
  }
  return {found.begin(), found.end()};
}

}  // namespace cochlet::cli
