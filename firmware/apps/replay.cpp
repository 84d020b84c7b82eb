// Spots words in a recording on the computer, as fast as it can, and says what that cost.
//
// The command line is `replay RECORDING [gate]`. RECORDING is raw 16-bit mono at 16 kHz. With the
// integer front end, every machine prints the same words and the same digest of all the frames.
#include <cochlet/fingerprint.hpp>

#include "app_model.hpp"
#include "support/computer.hpp"
#include "support/console.hpp"
#include "support/meter.hpp"

namespace {

cochlet::StaticSpotter<app_model> spotter{cochlet::FRONT_END};
std::array<std::int16_t, cochlet::kHopSamples> audio_buffer;

}  // namespace

int main() {
  using firmware::print_value;
  if (spotter.status() != cochlet::Status::kOk) return 1;
  spotter.set_quiet_gate(*computer::argument(2) != 0);
  const int recording = computer::open_to_read(computer::argument(1));

  firmware::start_meter();
  std::uint32_t digest = 0;
  std::uint32_t frames = 0;
  std::uint64_t instructions = 0;
  std::uint32_t worst = 0;
  for (;;) {
    const std::size_t bytes =
        computer::read(recording, std::as_writable_bytes(std::span{audio_buffer}));
    std::span<const std::int16_t> samples{audio_buffer.data(), bytes / sizeof audio_buffer[0]};
    const firmware::Stopwatch stopwatch;
    if (!spotter.advance(samples)) break;
    const std::uint32_t cost = stopwatch.instructions();
    ++frames;
    instructions += cost;
    worst = std::max(worst, cost);
    digest = cochlet::digest_frame(spotter, digest);
    if (spotter.detection()) firmware::print_detection(*spotter.detection());
  }
  spotter.flush(firmware::print_detection);

  print_value("digest", digest);
  print_value("frames", frames);
  print_value("kibi_instructions", static_cast<std::uint32_t>(instructions >> 10U));
  print_value("worst_frame_instructions", worst);
  print_value("stack_bytes", firmware::peak_stack_bytes());
  return 0;
}
