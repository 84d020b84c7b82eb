// The microphone of QEMU's boards: a timer interrupt that reads a recording in real time.
//
// The command line is `PROGRAM RECORDING [RATE [STORAGE [button]]]`. RECORDING is raw 16-bit mono
// at 16000, 32000 or 48000 Hz. At its end the power goes off, and the flash's storage is left in
// STORAGE.
#include <cochlet/decimator.hpp>
#include <cortex_m/core.hpp>

#include "support/computer.hpp"
#include "support/console.hpp"
#include "support/storage.hpp"

namespace {

firmware::DoubleBuffer* destination = nullptr;
int recording = 0;
cochlet::Decimator decimator;

[[noreturn]] void power_off() {
  if (const char* path = computer::argument(3); *path != 0) {
    computer::write(computer::open_to_write(path), std::as_bytes(firmware::storage()));
  }
  firmware::print_value("stack_bytes", cortex_m::peak_stack_bytes());
  cortex_m::halt(true);
}

void read_samples(std::span<std::int16_t> samples) {
  if (computer::read(recording, std::as_writable_bytes(samples)) < samples.size_bytes()) {
    power_off();
  }
}

void fill_block() {
  constexpr std::size_t kPiece = 10;  // Small, since an interrupt borrows the main loop's stack.
  firmware::DoubleBuffer::Block& block = destination->filling();
  for (std::size_t first = 0; first < block.size(); first += kPiece) {
    std::array<std::int16_t, 3 * kPiece> memory;
    const std::span piece = std::span{memory}.first(decimator.factor() * kPiece);
    read_samples(piece);
    std::ranges::copy(decimator.process(piece), &block[first]);
  }
  destination->mark_filled();
}

}  // namespace

bool board::button_is_down() { return *computer::argument(4) != 0; }

void board::start_microphone(firmware::DoubleBuffer& buffer) {
  using Rate = cochlet::Decimator::Rate;
  const std::string_view rate = computer::argument(2);
  if (rate == "32000" || rate == "48000") {
    decimator = cochlet::Decimator{rate == "32000" ? Rate::k32kHz : Rate::k48kHz};
  } else if (!rate.empty() && rate != "16000") {
    firmware::print_line("the rate must be 16000, 32000 or 48000");
    cortex_m::halt(false);
  }
  destination = &buffer;
  recording = computer::open_to_read(computer::argument(1));
  cortex_m::start_ticks(BOARD_HERTZ / (cochlet::kSampleRate / cochlet::kHopSamples), fill_block);
}
