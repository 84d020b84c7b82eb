// Learns a keyword from three takes, keeps it in flash, and spots it from then on.
//
// It enrols when it has no keyword, or when the button is down at the start. TAKE_FRAMES is the
// room for all three takes, at 40 frames a second.
#include <cochlet/enroller.hpp>

#include "app_model.hpp"
#include "support/keyword_store.hpp"
#include "support/listening.hpp"
#include "support/meter.hpp"
#include "support/storage.hpp"

namespace {

using cochlet::Advice;
using cochlet::Enroller;
using firmware::print_line;
using firmware::print_value;

constexpr std::size_t kTakes = 3;
constexpr std::size_t kLongestWordFrames = TAKE_FRAMES / kTakes + 8;
constexpr cochlet::Capacity kRoom{1, Enroller::states_for(kLongestWordFrames)};

cochlet::StaticSpotter<app_model, kRoom> spotter;
cochlet::StaticEnroller<TAKE_FRAMES> enroller{spotter, spotter.model()};
firmware::DoubleBuffer microphone;
std::uint32_t worst_frame_instructions = 0;

template <class Listener, class Callback>
void listen(Listener& listener, Callback callback) {
  const std::span samples = firmware::wait_for_audio(microphone, spotter);
  const firmware::Stopwatch stopwatch;
  listener.push(samples, callback);
  worst_frame_instructions = std::max(worst_frame_instructions, stopwatch.instructions());
}

void collect_takes() {
  enroller.clear();
  print_line("say the word three times");
  while (enroller.take_count() < kTakes) {
    listen(enroller, [](const cochlet::Take& take) {
      print_line("take: ", describe(take.advice));
      if (take.advice != Advice::kGood && take.index) enroller.drop(*take.index);
      if (take.advice == Advice::kNoRoom) enroller.clear();
    });
  }
}

// Not inlined, so that the record shares its stack with the FFT.
[[gnu::noinline]] bool make_and_save(firmware::KeywordStore& store) {
  alignas(4) std::array<std::uint8_t, cochlet::Keyword::bytes_for(kRoom.states, 1)> record;
  const firmware::Stopwatch stopwatch;
  const cochlet::Enrolment made = enroller.finish("my word", record);
  if (BOARD_IS_EMULATED) print_value("enrol_instructions", stopwatch.instructions());
  print_line("keyword: ", describe(made.advice));
  if (made.keyword == nullptr) return false;
  const bool saved = store.save(*made.keyword);
  print_line(saved ? "saved" : "the flash did not take it");
  return saved;
}

bool load(const firmware::KeywordStore& store) {
  const cochlet::Keyword* keyword = store.load();
  if (keyword == nullptr) return false;
  const cochlet::Status status = spotter.keywords().add(*keyword);
  if (status != cochlet::Status::kOk) print_line(describe(status));
  return status == cochlet::Status::kOk;
}

}  // namespace

int main() {
  if (spotter.status() != cochlet::Status::kOk) {
    print_line(describe(spotter.status()));
    return 1;
  }
  firmware::KeywordStore store{firmware::storage()};
  firmware::start_meter();
  board::start_microphone(microphone);

  bool ready = !board::button_is_down() && load(store);
  while (!ready) {
    collect_takes();
    ready = make_and_save(store) && load(store);
  }

  print_line("listening");
  spotter.set_quiet_gate(true);
  for (;;) {
    listen(spotter, [](const cochlet::Detection& hit) {
      firmware::print_detection(hit);
      if (BOARD_IS_EMULATED) print_value("worst_frame_instructions", worst_frame_instructions);
    });
  }
}
