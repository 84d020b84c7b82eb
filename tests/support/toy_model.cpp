#include "toy_model.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>
#include <stdexcept>
#include <tuple>

namespace cochlet::test {
namespace {

constexpr std::int32_t kPerfectMatch = Features::kLength * Features::kLength;

std::vector<Features> features_of(const Samples& sound) {
  std::vector<std::int8_t> history(Encoder{}.history_bytes());
  FeatureExtractor extractor({}, history);
  const Samples padded = join({silence(0.5), sound, silence(0.5)});
  std::vector<Features> frames;
  Framer framer;
  for (std::span<const std::int16_t> rest = padded; framer.fill(rest);) {
    LogMel frame{};
    integer_front_end(framer.window(), frame);
    extractor.step(frame, frames.emplace_back());
  }
  const auto first = frames.begin() + kSampleRate / 2 / kHopSamples + kLookaheadFrames;
  return {first, first + std::ssize(sound) / std::ptrdiff_t{kHopSamples}};
}

/// Digital silence, and faint noise while the level falls after a word.
std::vector<Features> silence_frames() {
  std::vector<Features> frames = features_of(join({word("side"), white_noise(2.5, 2)}));
  frames.erase(frames.begin(), frames.begin() + 24);
  frames.push_back(features_of(silence(1)).back());
  return frames;
}

/// Nearly every frame of every word, so that a keyword wins only by having them in order.
std::vector<Features> filler_frames() {
  std::vector<Features> all;
  for (const char* name : {"front", "rear", "side", "left", "right", "center"}) {
    std::ranges::copy(features_of(word(name)), std::back_inserter(all));
  }
  std::vector<Features> frames(Mixtures::kMaxGaussians);
  for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = all[i * all.size() / frames.size()];
  return frames;
}

template <class Item>
void append(Buffer& bytes, const Item& item) {
  bytes.resize(bytes.size() + sizeof item);
  std::memcpy(&bytes[bytes.size() - sizeof item], &item, sizeof item);
}

void append_gaussians(Buffer& bytes, const std::vector<Features>& means, std::int32_t bias) {
  for (std::size_t i = 0; i < means.size(); ++i) append(bytes, bias);
  for (const Features& mean : means) append(bytes, mean);
}

Detection with_lasting_name(Detection detection) {
  static std::set<std::string> seen;
  detection.name = *seen.emplace(detection.name).first;
  return detection;
}

void check(Status status) {
  if (status != Status::kOk) throw std::runtime_error(describe(status));
}

}  // namespace

Samples phrase(const std::string& words) {
  Samples sound;
  std::istringstream stream(words);
  for (std::string name; stream >> name;) sound = join({sound, word(name)});
  return sound;
}

Buffer toy_model(const std::vector<std::string>& phrases, std::size_t note_bytes) {
  static const std::vector<Features> quiet = silence_frames();
  static const std::vector<Features> speech = filler_frames();
  Buffer bytes(sizeof(ModelHeader));
  append_gaussians(bytes, quiet, -kPerfectMatch / 32);
  append_gaussians(bytes, speech, -kPerfectMatch / 8);

  ModelHeader header{};
  header.features_id = checksum(Bytes{bytes}.subspan(sizeof header));
  header.capacity.history_bytes = static_cast<std::uint16_t>(Encoder{}.history_bytes());
  header.silence_gaussians = static_cast<std::uint16_t>(quiet.size());
  header.filler_gaussians = static_cast<std::uint16_t>(speech.size());
  for (const std::string& words : phrases) {
    const std::vector<Features> frames = features_of(phrase(words));
    Keyword keyword{};
    keyword.features_id = header.features_id;
    words.copy(keyword.padded_name.data(), words.size());
    keyword.states = static_cast<std::uint16_t>(frames.size());
    keyword.gaussians = 1;
    keyword.moves = {-2 * kNat, 0, -3 * kNat};
    keyword.threshold = kNat;
    Buffer record;
    append(record, keyword);
    append_gaussians(record, frames, 0);
    seal(record, Keyword::kMagic);
    bytes.insert(bytes.end(), record.begin(), record.end());
    header.capacity = header.capacity + Capacity{1, keyword.states};
  }
  bytes.resize(bytes.size() + note_bytes);
  std::memcpy(bytes.data(), &header, sizeof header);
  seal(bytes, ModelHeader::kMagic);
  return bytes;
}

std::string names(const std::vector<Detection>& detections) {
  std::string text;
  for (const Detection& found : detections) text.append(text.empty() ? "" : ",").append(found.name);
  return text;
}

bool same(const std::vector<Detection>& some, const std::vector<Detection>& others) {
  const auto fields = [](const Detection& found) {
    return std::tuple(found.keyword, found.start, found.end, found.detected_at, found.log_odds);
  };
  return std::ranges::equal(some, others, {}, fields, fields);
}

TestSpotter::TestSpotter(Buffer model, FrontEnd front_end) : bytes_(std::move(model)) {
  Model view;
  check(Model::open(bytes_, view));
  memory_.resize(memory_bytes(view.capacity()));
  check(open(view, memory_, {}, front_end));
}

std::vector<Detection> TestSpotter::hear(const Samples& samples, std::size_t block) {
  std::vector<Detection> detections;
  for (std::span<const std::int16_t> rest = samples; !rest.empty();) {
    const std::size_t count = std::min(block, rest.size());
    push(rest.first(count),
         [&](const Detection& found) { detections.push_back(with_lasting_name(found)); });
    rest = rest.subspan(count);
  }
  return detections;
}

std::vector<Detection> TestSpotter::spot(const Samples& samples, std::size_t block) {
  reset();
  std::vector<Detection> detections = hear(samples, block);
  flush([&](const Detection& found) { detections.push_back(with_lasting_name(found)); });
  return detections;
}

}  // namespace cochlet::test
