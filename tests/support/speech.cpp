#include "speech.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <numbers>
#include <random>
#include <stdexcept>

namespace cochlet::test {
namespace {

std::int16_t clipped(double value) {
  return static_cast<std::int16_t>(std::lround(std::clamp(value, -32768.0, 32767.0)));
}

std::ptrdiff_t samples_in(double seconds) { return std::lround(seconds * 16000); }

}  // namespace

Samples recording(const std::string& name) {
  constexpr int kHeaderBytes = 44;
  std::ifstream file("/usr/share/sounds/alsa/" + name + ".wav", std::ios::binary);
  if (!file.seekg(kHeaderBytes)) throw std::runtime_error("install alsa-utils for its recordings");
  Samples samples;
  for (std::array<std::int16_t, 3> three{};
       file.read(reinterpret_cast<char*>(&three), sizeof three);) {
    samples.push_back(clipped((three[0] + three[1] + three[2]) / 3.0));
  }
  return samples;
}

Samples word(const std::string& name) {
  struct Cut {
    const char* file;
    double start;
    double end;
  };
  static const std::map<std::string, Cut> cuts = {
      {"front", {"Front_Left", 0.00, 0.50}}, {"left", {"Front_Left", 0.72, 1.35}},
      {"rear", {"Rear_Right", 0.03, 0.56}},  {"right", {"Rear_Right", 0.88, 1.48}},
      {"side", {"Side_Left", 0.03, 0.62}},   {"center", {"Rear_Center", 0.63, 1.25}}};
  const Cut& cut = cuts.at(name);
  const Samples whole = recording(cut.file);
  return {whole.begin() + samples_in(cut.start), whole.begin() + samples_in(cut.end)};
}

Samples silence(double seconds) { return Samples(samples_in(seconds)); }

Samples white_noise(double seconds, int peak) {
  std::minstd_rand random(1);
  Samples samples = silence(seconds);
  for (std::int16_t& sample : samples) {
    sample = static_cast<std::int16_t>(static_cast<int>(random() % (2 * peak + 1)) - peak);
  }
  return samples;
}

Samples tone(double seconds, double hertz, double peak, int rate) {
  Samples samples(std::lround(seconds * rate));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double turns = hertz * static_cast<double>(i) / rate;
    samples[i] = clipped(peak * std::sin(2 * std::numbers::pi * turns));
  }
  return samples;
}

Samples join(std::initializer_list<Samples> parts) {
  Samples samples;
  for (const Samples& part : parts) samples.insert(samples.end(), part.begin(), part.end());
  return samples;
}

Samples scaled(Samples samples, double gain, int offset) {
  for (std::int16_t& sample : samples) sample = clipped(gain * sample + offset);
  return samples;
}

Samples mix(Samples samples, const Samples& other) {
  for (std::size_t i = 0; i < std::min(samples.size(), other.size()); ++i) {
    samples[i] = clipped(samples[i] + other[i]);
  }
  return samples;
}

double level_db(const Samples& samples) {
  double squares = 1e-9;
  for (const double sample : samples) squares += sample * sample;
  return 10 * std::log10(squares / static_cast<double>(samples.size()));
}

}  // namespace cochlet::test
