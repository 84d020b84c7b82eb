// Recognises wrist gestures in integers, with no heap. A file of rows "x,y,z" stands in for the
// accelerometer.
#include "support/computer.hpp"
#include "support/console.hpp"
#include "support/meter.hpp"
#include "wrist.hpp"

namespace {

using Wrist = wrist<cochlet::hmm::IntegerLog>;
static_assert(Wrist::kIntegerScale == 1, "samples go in as they are, in milli-g");

constexpr std::size_t kLagFrames = 15;
constexpr std::uint32_t kFrameMilliseconds = 20;

cochlet::hmm::FixedLagViterbi<Wrist::Transitions, kLagFrames> decoder{Wrist::transitions()};

bool read_value(int file, std::int32_t& value) {
  std::int32_t sign = 1;
  value = 0;
  for (char letter = 0; computer::read(file, std::as_writable_bytes(std::span{&letter, 1})) == 1;) {
    if (letter == ',' || letter == '\n') {
      value *= sign;
      return true;
    }
    if (letter == '-') sign = -1;
    if (letter >= '0' && letter <= '9') value = 10 * value + (letter - '0');
  }
  return false;
}

}  // namespace

int main() {
  const int file = computer::open_to_read(computer::argument(1));
  firmware::start_meter();
  std::uint32_t frames = 0;
  std::uint32_t instructions = 0;
  bool is_half_done = false;
  for (std::array<std::int32_t, 3> sample{};
       read_value(file, sample[0]) && read_value(file, sample[1]) && read_value(file, sample[2]);
       ++frames) {
    const firmware::Stopwatch stopwatch;
    const auto state = decoder.step(Wrist::scores(sample));
    instructions += stopwatch.instructions();
    if (!state) continue;

    // States are named like "circle-6". A gesture counts when it comes to its last part.
    std::string_view name = Wrist::kNames[*state];
    is_half_done = is_half_done || name.ends_with('3');
    if (!is_half_done || !name.ends_with('6')) continue;
    is_half_done = false;
    name.remove_suffix(2);
    firmware::print_line("gesture ", name, " at_ms ", frames * kFrameMilliseconds);
  }
  firmware::print_value("instructions_per_frame",
                        instructions / std::max<std::uint32_t>(frames, 1));
  return 0;
}
