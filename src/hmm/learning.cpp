#include <exception>

#include "gaussian.hpp"
#include "training.hpp"

namespace cochlet::hmm {
namespace {

/// Groups depend on the data alone and are added up in order, so threads do not change the result.
std::vector<std::span<const Sequence>> groups_of(std::span<const Sequence> sequences) {
  constexpr std::size_t kFrames = 2048;
  std::vector<std::span<const Sequence>> groups;
  while (!sequences.empty()) {
    std::size_t count = 0;
    for (std::size_t frames = 0; frames < kFrames && count < sequences.size(); ++count) {
      frames += sequences[count].size();
    }
    groups.push_back(sequences.first(count));
    sequences = sequences.subspan(count);
  }
  return groups;
}

Statistics converge(Model& model, const Training& training, FitReport& report) {
  report = {};
  for (std::size_t pass = 0;; ++pass) {
    Statistics statistics = expect(model, training);
    if (statistics.frames == 0) {
      throw Error(
          "the model can produce none of the sequences. Are they too short to reach its end?");
    }
    report.frames = statistics.frames;
    report.skipped = statistics.skipped;
    report.converged =
        pass > 0 && std::abs(statistics.log_likelihood - report.log_likelihoods.back()) <
                        training.options.tolerance * static_cast<double>(report.frames);
    report.log_likelihoods.push_back(statistics.log_likelihood);
    if (report.converged || pass == training.options.iterations) return statistics;
    maximise(model, statistics, training);
  }
}

FitReport grow(Model& model, const Training& training, Random& random) {
  FitReport report;
  for (;;) {
    const Statistics statistics = converge(model, training, report);
    auto* gaussian = std::get_if<Gaussian>(&model.emission);
    if (gaussian == nullptr || gaussian->components() >= training.options.components) return report;
    split(*gaussian, training.options.components, statistics.emission, random);
  }
}

}  // namespace

Training::Training(const Model& model, std::span<const Sequence> data, const FitOptions& choices)
    : sequences(data), options(choices) {
  const auto* gaussian = std::get_if<Gaussian>(&model.emission);
  if (gaussian == nullptr) return;
  const std::size_t size = gaussian->dimensions();
  const std::span<const double> centre = sequences[0].frames[0];
  std::vector<double> sums(size);
  variances.resize(size);
  double frames = 0;
  for (const Sequence& sequence : sequences) {
    for (std::size_t frame = 0; frame < sequence.size(); ++frame, ++frames) {
      for (std::size_t i = 0; i < size; ++i) {
        const double offset = sequence.frames[frame][i] - centre[i];
        sums[i] += offset;
        variances[i] += offset * offset;
      }
    }
  }
  for (std::size_t i = 0; i < size; ++i) {
    variances[i] =
        std::max((variances[i] - sums[i] * sums[i] / frames) / frames, options.min_variance);
    if (options.learn_variances) {
      floors.push_back(std::max(options.variance_floor * variances[i], options.min_variance));
    }
  }
}

Statistics expect(const Model& model, const Training& training) {
  const Engine engine(model);
  const std::size_t parameters = parameters_of(model.chains).size();
  const auto groups = groups_of(training.sequences);
  Statistics total;
  std::exception_ptr failure;
#pragma omp parallel if (groups.size() > 1)
  {
    Matrix lattice;
#pragma omp for ordered schedule(dynamic)
    for (const std::span<const Sequence>& group : groups) {
      Statistics part{std::vector<double>(parameters), {}};
      std::exception_ptr thrown;
      try {
        for (const Sequence& sequence : group) engine.accumulate(sequence, lattice, part);
      } catch (...) {
        thrown = std::current_exception();
      }
#pragma omp ordered
      {
        total.add(part);
        if (!failure) failure = thrown;
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
  return total;
}

void maximise(Model& model, const Statistics& statistics, const Training& training) {
  std::span<const double> counts = statistics.counts;
  for (const std::span<double> row : distributions_of(model.chains)) {
    if (training.options.learn_transitions) reestimate(row, counts, training.options.smoothing);
    counts = counts.subspan(row.size());
  }
  if (auto* gaussian = std::get_if<Gaussian>(&model.emission)) {
    update(*gaussian, statistics.emission, training.floors);
  }
}

FitReport fit(Model& model, std::span<const Sequence> sequences, const FitOptions& options) {
  if (sequences.empty()) throw Error("there are no sequences to learn from");
  const Training training(model, sequences, options);
  Random random(options.seed);
  if (options.starts > 0) initialise(model, training, random, true);
  return grow(model, training, random);
}

}  // namespace cochlet::hmm
