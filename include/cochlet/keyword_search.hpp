// From features to words. `Spotter` is this with audio in front.
#pragma once

#include <cochlet/hmm/fixed_lag_viterbi.hpp>
#include <cochlet/hmm/forward_filter.hpp>
#include <cochlet/keyword_graph.hpp>
#include <optional>

namespace cochlet {

/// Hands out parts of the caller's memory, each aligned for a pointer.
class Arena {
 public:
  static constexpr std::size_t kAlignment = alignof(Chain);

  explicit Arena(std::span<std::byte> memory)
      : next_(memory.data() + -reinterpret_cast<std::uintptr_t>(memory.data()) % kAlignment) {}

  template <class Item>
  static constexpr std::size_t bytes_for(std::size_t count) {
    return (count * sizeof(Item) + kAlignment - 1) / kAlignment * kAlignment;
  }
  template <class Item>
  std::span<Item> take(std::size_t count) {
    const std::span items{reinterpret_cast<Item*>(next_), count};
    next_ += bytes_for<Item>(count);
    return items;
  }

 private:
  std::byte* next_;
};

/// A word on the best path. Its times count back from the newest frame, which is 0.
struct Match {
  std::uint16_t keyword = 0;
  std::uint16_t first_age = 0;
  std::uint16_t last_age = 0;
  Score log_odds = 0;
};

class KeywordSearch {
 public:
  /// Frames that a decision waits for later evidence.
  static constexpr std::size_t kLagFrames = 3;
  /// A word below its own threshold waits longer, since a better reading of it often follows.
  static constexpr std::size_t kDoubtFrames = 10;
  /// Frames overlap and are not independent, so a chain's score overstates the odds this many
  /// times.
  static constexpr Score kScorePerLogOdds = 4;
  /// The score of even odds. Viterbi takes a word from 0 up, which leaves room below a threshold.
  static constexpr Score kEvenScore = 16 * kNat;

  static constexpr std::size_t memory_bytes(Capacity capacity) {
    const std::size_t states = KeywordGraph::kBackground + capacity.states;
    return Arena::bytes_for<Chain>(capacity.keywords) + Arena::bytes_for<Score>(5 * states) +
           Arena::bytes_for<State>((kLagFrames + 1) * states) +
           Arena::bytes_for<std::uint8_t>(states);
  }

  /// Takes `memory_bytes(capacity)` from `arena`. `capacity` covers the model's own.
  void open(const Model& model, Capacity capacity, Arena& arena);

  /// Returns the word that this frame settles, if its odds reach its threshold.
  std::optional<Match> step(const Features& features);
  void reset();

  /// Adds a keyword, or replaces the one of its name. Words in progress are forgotten.
  Status add(const Keyword& keyword);
  /// Later keywords move down by one. Words in progress are forgotten.
  void remove(std::size_t index);

  [[nodiscard]] std::size_t keyword_count() const { return count_; }
  [[nodiscard]] const Keyword& keyword(std::size_t index) const { return *slots_[index].keyword; }
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;

  /// A keyword that is off costs almost nothing, and does not compete with the others.
  void set_enabled(std::size_t index, bool enabled) { slots_[index].enabled = enabled; }
  /// Lowering a threshold only adds detections.
  void set_threshold(std::size_t index, Score log_odds) { slots_[index].threshold = log_odds; }

  /// The filter's log odds that this keyword ends with the newest frame.
  [[nodiscard]] Score log_odds(std::size_t index) const;
  /// The state that Viterbi settled on for the frame `kLagFrames` ago.
  [[nodiscard]] std::optional<KeywordGraph::State> decoded_state() const { return decoded_; }
  /// The filter's log posterior for each state: silence, the filler, then `chains()`.
  [[nodiscard]] std::span<const Score> posterior() const { return filter_.posterior(); }
  [[nodiscard]] std::span<const Chain> chains() const { return slots_.first(count_); }

 private:
  using State = KeywordGraph::State;

  /// A word that a path has passed through. Frames count from 1, so the default is no word.
  struct Word {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    Score log_odds = 0;
    std::uint16_t keyword = 0;
  };
  using LastWords = std::array<Word, KeywordGraph::kBackground>;

  void score(const Features& features);
  void end_stale_paths(const Chain& chain);
  void follow_words();
  void follow_ages();
  std::optional<Match> settle(const Word& word);

  Mixtures silence_;
  Mixtures filler_;
  std::uint32_t features_id_ = 0;
  std::span<Chain> slots_;
  std::size_t count_ = 0;

  std::span<Score> values_;  ///< The frame's scores, then the decoder's and the filter's memory.
  std::span<State> ring_;
  /// How long each state's best path has been in its keyword, since a word outlasts the lag.
  std::span<std::uint8_t> ages_;
  hmm::BasicFixedLagViterbi<KeywordGraph> decoder_;
  hmm::BasicForwardFilter<KeywordGraph> filter_;

  /// For the frames within the lag, newest first: the last word on each background state's path.
  std::array<LastWords, kLagFrames + 1> last_words_{};
  std::uint64_t settled_until_ = 0;
  std::uint64_t sure_until_ = 0;  ///< The end of the last word to reach its own threshold.
  bool just_settled_ = false;
  std::optional<State> decoded_;
  std::uint64_t frame_ = 0;
};

}  // namespace cochlet
