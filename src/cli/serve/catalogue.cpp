#include "catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <host/text.hpp>

#include "../spotter_options.hpp"

namespace cochlet::cli {

Catalogue::Catalogue(const std::vector<std::string>& models, const std::vector<std::string>& only,
                     std::optional<double> threshold) {
  const auto load = [&](const std::string& model, bool is_default) {
    add(SpotterOptions{model, {}, threshold}.load(), model, is_default);
  };
  for (const std::string& model : models) load(model, true);
  load("wake", models.empty());
  load("commands", false);  // "Yes" and "on" are said too often to wake a house unasked.
  if (only.empty()) return;

  for (Word& word : words_) word.is_default = false;
  for (const std::string& name : only) {
    const Word* word = find(name);
    if (word == nullptr) throw UsageError(fmt::format("no model has a keyword {:?}", name));
    words_[word - words_.data()].is_default = true;
  }
  std::erase_if(words_, [](const Word& word) { return !word.is_default; });
}

void Catalogue::add(const train::SpotterSetup& setup, const std::string& source, bool is_default) {
  for (const std::size_t keyword : setup.keywords) {
    const std::string_view name = setup.model->keyword(keyword).name();
    if (find(name) == nullptr) {
      words_.push_back({std::string(name), setups_.size(), keyword, is_default});
    } else if (is_default) {
      report(fmt::format("{}: {:?} is left out, since an earlier model has it", source, name));
    }
  }
  setups_.push_back(setup);
  setups_.back().keywords.clear();
}

const Catalogue::Word* Catalogue::find(std::string_view name) const {
  const auto plain_name = [](const Word& word) { return host::plain_name(word.name); };
  const auto found = std::ranges::find(words_, host::plain_name(name), plain_name);
  return found == words_.end() ? nullptr : &*found;
}

}  // namespace cochlet::cli
