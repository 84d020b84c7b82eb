// Times one call of the HMM library for hmm_speed.py.
//
//   hmm_timer score|viterbi|posteriors|baum-welch MODEL FRAMES LENGTH REPEATS
//
// FRAMES holds raw doubles, to be cut into sequences of LENGTH. It prints the least CPU seconds of
// the repeats, and a figure from the results to check against the peer's.
#include <algorithm>
#include <cochlet/hmm/host/inference.hpp>
#include <cochlet/hmm/host/json.hpp>
#include <cochlet/hmm/host/learning.hpp>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <limits>
#include <sstream>

namespace hmm = cochlet::hmm;

namespace {

constexpr std::size_t kPasses = 3;

double run(std::string_view task, hmm::Model model, const std::vector<hmm::Sequence>& sequences) {
  if (task == "baum-welch") {
    return hmm::fit(model, sequences, {.iterations = kPasses, .tolerance = 0}).log_likelihoods[0];
  }
  const hmm::Inference inference(std::move(model));
  double figure = 0;
  for (const hmm::Sequence& sequence : sequences) {
    if (task == "score") figure += inference.log_likelihood(sequence);
    if (task == "viterbi") figure += inference.viterbi(sequence).log_probability;
    if (task == "posteriors")
      figure += std::ranges::max(inference.posteriors(sequence)[sequence.size() / 2]);
  }
  return figure;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 6) return 2;
  std::ostringstream json;
  json << std::ifstream(arguments[2]).rdbuf();
  const hmm::Model model = hmm::from_json(json.str());

  std::vector<hmm::Sequence> sequences;
  auto frames = hmm::Matrix::filled(std::stoul(arguments[4]), hmm::frame_size(model));
  const std::span bytes = std::as_writable_bytes(std::span(frames.values));
  for (std::ifstream file(arguments[3], std::ios::binary);
       file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));) {
    sequences.push_back({frames});
  }

  double least = std::numeric_limits<double>::infinity();
  double figure = 0;
  for (int repeat = std::stoi(arguments[5]); repeat > 0; --repeat) {
    const std::clock_t start = std::clock();
    figure = run(arguments[1], model, sequences);
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::printf("%.9g %.17g\n", least, figure);
}
