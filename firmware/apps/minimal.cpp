// The least that spots words: it prints those in a recording. Its size is the benchmark's.
#include <cochlet/spotter.hpp>

#include "app_model.hpp"
#include "board.hpp"
#include "support/computer.hpp"

cochlet::StaticSpotter<app_model> spotter{cochlet::FRONT_END};
std::array<std::int16_t, cochlet::kHopSamples> audio_buffer;

int main() {
  const int recording = computer::open_to_read(computer::argument(1));
  const std::span bytes = std::as_writable_bytes(std::span{audio_buffer});
  while (computer::read(recording, bytes) == bytes.size()) {
    spotter.push(audio_buffer, [](const cochlet::Detection& hit) {
      board::print(hit.name);
      board::print("\n");
    });
  }
  return 0;
}
