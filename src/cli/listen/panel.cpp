#include "panel.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "../output.hpp"

namespace cochlet::cli {
namespace {

constexpr int kFramesPerDrawing = 2;
constexpr int kFramesToHold = 24;
constexpr Score kFallPerFrame = kNat / 2;

enum class Ink { kPlain = 0, kFaint = 2, kRed = 31, kGreen = 32, kYellow = 33, kCyan = 36 };

std::string inked(Ink ink, std::string_view text) {
  static const bool is_plain = std::getenv("NO_COLOR") != nullptr;
  if (is_plain || text.empty()) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", static_cast<int>(ink), text);
}

/// `filled` and `mark` are from 0 to 1.
std::string bar(int width, double filled, std::optional<double> mark, Ink ink) {
  std::string lit;
  std::string unlit;
  for (int cell = 0; cell < width; ++cell) {
    const bool is_lit = cell < static_cast<int>(filled * width);
    const bool is_mark = mark && cell == std::min(static_cast<int>(*mark * width), width - 1);
    if (is_lit) {
      lit += is_mark ? "╋" : "━";
    } else {
      unlit += is_mark ? "┼" : "─";
    }
  }
  return inked(ink, lit) + inked(Ink::kFaint, unlit);
}

winsize terminal_size() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0) return {24, 80, 0, 0};
  return size;
}

}  // namespace

bool Panel::can_be_shown() {
  const char* kind = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0 &&
         (kind == nullptr || kind != std::string_view{"dumb"});
}

Panel::Panel(const KeywordSearch& keywords, const NearMisses& near_misses, const LevelMeter& meter)
    : keywords_(keywords), near_misses_(near_misses), meter_(meter) {
  for (std::size_t index = 0; index < keywords.keyword_count(); ++index) {
    if (!keywords.chains()[index].enabled) continue;
    rows_.push_back({index, printable(keywords.keyword(index).name())});
    name_width_ = std::max(name_width_, static_cast<int>(rows_.back().name.size()));
  }
}

void Panel::follow_frame() {
  for (Row& row : rows_) {
    const Score now = keywords_.log_odds(row.keyword);
    if (now >= row.held) {
      row.held = now;
      row.frames_to_hold = kFramesToHold;
    } else if (row.frames_to_hold > 0) {
      --row.frames_to_hold;
    } else {
      row.held = std::max(now, row.held - kFallPerFrame);
    }
  }
  if (frames_++ % kFramesPerDrawing == 0) draw();
}

void Panel::erase() { std::fputs("\r\033[J", stderr); }

void Panel::print_near_miss(std::string_view line, const Detection& miss) const {
  line.remove_suffix(1);
  const std::string needed = confidence_text(near_misses_.threshold(miss.keyword));
  erase();
  fmt::print(stderr, "{}\n",
             inked(Ink::kFaint, fmt::format("{}  near miss: needs {}", line, needed)));
}

// The cursor rests on an empty line above the panel, so other output simply pushes the panel down.
void Panel::draw() const {
  const winsize size = terminal_size();
  const int bar_width = std::clamp(size.ws_col - name_width_ - 26, 8, 48);
  std::vector<Row> shown = rows_;
  if (const std::size_t room = std::max(size.ws_row - 6, 1); shown.size() > room) {
    std::ranges::stable_sort(shown, std::greater{}, &Row::held);
    shown.resize(room);
    std::ranges::sort(shown, {}, &Row::keyword);
  }
  std::string lines = "\n\033[K" + level_line(bar_width);
  for (const Row& row : shown) lines += "\n\033[K" + keyword_line(row, bar_width);
  // With wrapping off, a narrow terminal cannot spoil the count of lines.
  fmt::print(stderr, "\033[?7l{}\033[J\033[?7h\033[{}A\r", lines, shown.size() + 1);
}

std::string Panel::level_line(int bar_width) const {
  constexpr double kRangeDb = 72;
  const double filled = std::clamp(1 + meter_.dbfs() / kRangeDb, 0.0, 1.0);
  const char* warning = meter_.is_clipping() ? "too loud" : meter_.seems_muted() ? "muted?" : "";
  return fmt::format("  {} {} {:3.0f} dBFS  {}",
                     inked(Ink::kFaint, fmt::format("{:>{}}", "level", name_width_)),
                     bar(bar_width, filled, {}, meter_.is_clipping() ? Ink::kRed : Ink::kCyan),
                     meter_.dbfs(), inked(Ink::kRed, warning));
}

std::string Panel::keyword_line(const Row& row, int bar_width) const {
  const Score threshold = near_misses_.threshold(row.keyword);
  const Ink ink = row.held >= threshold ? Ink::kGreen : Ink::kYellow;
  return fmt::format("  {:>{}} {} {}", row.name, name_width_,
                     bar(bar_width, place_on_scale(row.held), place_on_scale(threshold), ink),
                     confidence_text(row.held));
}

}  // namespace cochlet::cli
