// Waits for "alexa", then takes commands until five seconds pass without one.
//
// The wake word and the commands share one encoder, and only those that are listened for are
// scored.
#include "app_model.hpp"
#include "support/listening.hpp"

namespace {

constexpr std::size_t kPatienceSamples = 5 * cochlet::kSampleRate;

cochlet::StaticSpotter<app_model> spotter;
firmware::DoubleBuffer microphone;

void set_awake(bool awake) {
  for (std::size_t keyword = 0; keyword < APP_MODEL_KEYWORDS; ++keyword) {
    spotter.keywords().set_enabled(keyword, (keyword == APP_MODEL_ALEXA) != awake);
  }
  firmware::print_line(awake ? "awake" : "asleep");
}

}  // namespace

int main() {
  if (spotter.status() != cochlet::Status::kOk) {
    firmware::print_line(describe(spotter.status()));
    return 1;
  }
  spotter.set_quiet_gate(true);
  set_awake(false);
  board::start_microphone(microphone);

  std::size_t samples_left = 0;
  for (;;) {
    const std::span samples = firmware::wait_for_audio(microphone, spotter);
    spotter.push(samples, [&](const cochlet::Detection& hit) {
      firmware::print_detection(hit);
      if (hit.keyword == APP_MODEL_ALEXA) set_awake(true);
      samples_left = kPatienceSamples;
    });
    if (samples_left == 0) continue;
    samples_left -= std::min(samples_left, samples.size());
    if (samples_left == 0) set_awake(false);
  }
}
