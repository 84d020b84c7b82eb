// `cochlet hmm`, and what `export` and `plot` do with a JSON model.
#pragma once

#include "../command.hpp"

namespace cochlet::cli {

void add_hmm_inference(Command& parent);
void add_hmm_learning(Command& parent);
void add_hmm_sample(Command& parent);

/// Whether its name ends in .json.
bool is_hmm_file(const std::filesystem::path& path);
void export_hmm(const std::filesystem::path& model, const std::filesystem::path& output);
/// Without `table`, only the state diagram. `from` and `to` count frames.
void plot_hmm(const std::filesystem::path& model, const std::filesystem::path& table,
              const std::filesystem::path& output, double from = 0, std::optional<double> to = {});

}  // namespace cochlet::cli
