// Learns a two-state model from synthetic samples of it, then follows a stream with it.
#include <cochlet/hmm/host/json.hpp>
#include <cochlet/hmm/host/learning.hpp>
#include <cochlet/hmm/host/sampler.hpp>
#include <cochlet/hmm/host/streaming.hpp>
#include <cstdio>

namespace hmm = cochlet::hmm;

int main() {
  const hmm::Model pump = hmm::from_json(R"({
    "states": ["idle", "busy"], "start": "idle", "transitions": [[0.95, 0.05], [0.1, 0.9]],
    "emission": {"type": "gaussian", "means": [1, 6], "variances": [1, 2]}})");
  std::vector<hmm::Sequence> logs = {hmm::Sampler(pump, 1).draw(5000)};
  logs[0].labels.clear();  // With its labels, `fit` would count.

  hmm::Model model{{hmm::ergodic(2)}, hmm::gaussians(2, 1)};
  hmm::fit(model, logs, {.starts = 4});
  const hmm::Matrix& means = std::get<hmm::Gaussian>(model.emission).means;
  const std::size_t busy = means[1][0] > means[0][0] ? 1 : 0;
  std::printf("means %.0f and %.0f\n", means[1 - busy][0], means[busy][0]);

  hmm::Filter filter{hmm::Inference(model)};
  for (const double amps : {0.5, 1.2, 6.5}) {
    std::printf("%.1f A: P(busy) = %.1f\n", amps, filter.step({&amps, 1})[busy]);
  }
}
