// The main loop's first step, in every application that has a microphone.
#pragma once

#include <cortex_m/core.hpp>

#include "console.hpp"

namespace firmware {

/// Sleeps until there is audio. Any that was lost is reported, to `spotter` too.
inline std::span<const std::int16_t> wait_for_audio(DoubleBuffer& microphone,
                                                    cochlet::Spotter& spotter) {
  cortex_m::sleep_until([&] { return microphone.is_ready(); });
  const auto [samples, lost_samples] = microphone.take();
  if (lost_samples != 0) {
    spotter.skip(lost_samples);
    print_value("overruns", microphone.overruns());
  }
  return samples;
}

}  // namespace firmware
