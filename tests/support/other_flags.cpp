// An application's own code, which CMake builds with flags and macros that the library has not
// seen.
#include <cochlet/spotter.hpp>

namespace cochlet::test {

std::size_t spotter_size_with_other_flags() { return sizeof(Spotter); }

Detection last_word_with_other_flags(Bytes bytes, std::span<const std::int16_t> samples) {
  static std::array<std::byte, Spotter::memory_bytes({4, 200, 4000})> memory;
  Model model;
  Spotter spotter;
  Detection last{};
  if (Model::open(bytes, model) == Status::kOk && spotter.open(model, memory) == Status::kOk) {
    spotter.push(samples, [&last](const Detection& found) { last = found; });
  }
  return last;
}

}  // namespace cochlet::test
