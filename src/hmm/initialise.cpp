#include "gaussian.hpp"
#include "training.hpp"

namespace cochlet::hmm {

void initialise(Model& model, const Training& training, Random& /*random*/, bool /*is_first*/) {
  auto& gaussian = std::get<Gaussian>(model.emission);
  const auto emitter = make_emitter(model);
  std::vector<double> statistics(emitter->statistics_size());
  std::vector<double> row(emitter->width());
  for (const Sequence& sequence : training.sequences) {
    for (std::size_t frame = 0; frame < sequence.size(); ++frame) {
      const std::size_t unit = (2 * frame + 1) * emitter->units() / (2 * sequence.size());
      row[unit] = 1;
      emitter->accumulate({sequence, frame, 1}, row.data(), statistics.data());
      row[unit] = 0;
    }
  }
  update(gaussian, statistics, training.floors);
}

}  // namespace cochlet::hmm
