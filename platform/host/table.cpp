#include "table.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

namespace cochlet::host {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

void delete_parser(csv_parser* parser) {
  csv_free(parser);
  delete parser;
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

TableReader::TableReader(const std::filesystem::path& path, char separator)
    : input_(path),
      parser_(new csv_parser, delete_parser),
      separator_(separator),
      buffer_(1U << 16U, 0) {
  csv_init(parser_.get(), 0);
}

bool TableReader::would_wait() const {
  const std::string_view rest = unread_.substr(unread_.starts_with('\n') ? 1 : 0);
  return !input_.is_file() && std::ranges::none_of(rest, ends_line);
}

FileError TableReader::error(std::string_view cause) const {
  return {input_.name(), fmt::format("line {}: {}", line_, cause)};
}

std::optional<std::string_view> TableReader::next_line() {
  while (true) {
    if (!unread_.empty() && std::exchange(after_return_, false) && unread_.front() == '\n') {
      unread_.remove_prefix(1);
    }
    const std::size_t length = std::ranges::find_if(unread_, ends_line) - unread_.begin();
    if (length < unread_.size()) {
      ++line_;
      after_return_ = unread_[length] == '\r';
      return std::exchange(unread_, unread_.substr(length + 1)).substr(0, length);
    }
    if (length > kMaxRowBytes) {
      ++line_;
      throw error("longer than the limit of 1 MB");
    }
    if (length > 0) std::memmove(buffer_.data(), unread_.data(), length);
    if (length == buffer_.size()) buffer_.resize(2 * length);
    std::size_t fresh = input_.read_some(std::span{buffer_}.subspan(length));
    if (fresh == 0 && length == 0) return std::nullopt;
    if (fresh == 0) buffer_[length + fresh++] = '\n';
    unread_ = {buffer_.data(), length + fresh};
  }
}

void TableReader::parse(std::string_view line) {
  for (const char separator : {'\t', ';', ','}) {
    if (separator_ == 0 && line.find(separator) != std::string_view::npos) separator_ = separator;
  }
  csv_set_delim(parser_.get(), separator_ == 0 ? ',' : separator_);
  const auto on_field = [](void* text, std::size_t size, void* user) {
    auto& self = *static_cast<TableReader*>(user);
    if (size > 0) self.row_.append(static_cast<const char*>(text), size);
    self.field_ends_.push_back(self.row_.size());
  };
  const auto on_row = [](int /*ending*/, void* user) {
    static_cast<TableReader*>(user)->row_ended_ = true;
  };
  row_ended_ = false;
  csv_parse(parser_.get(), line.data(), line.size() + 1, on_field, on_row, this);  // With its end.
  if (row_.size() + csv_get_buffer_size(parser_.get()) > 3 * kMaxRowBytes) {
    throw error("a quote is never closed");
  }
}

bool TableReader::next() {
  row_.clear();
  field_ends_.clear();
  fields_.clear();
  while (std::optional<std::string_view> line = next_line()) {
    if (line_ == 1) {
      if (line->starts_with(kByteOrderMark)) line->remove_prefix(kByteOrderMark.size());
      if (line->find('\0') != std::string_view::npos) throw error("not text in UTF-8");
    }
    const bool blank = line->find_first_not_of(" \t") == std::string_view::npos;
    if (row_ended_ && (blank || line->starts_with("# ") || line == "#")) continue;
    parse(*line);
    if (!row_ended_) continue;
    for (std::size_t start = 0, column = 0; start < row_.size(); start = field_ends_[column++]) {
      fields_.push_back(std::string_view{row_}.substr(start, field_ends_[column] - start));
    }
    if (!fields_.empty()) return true;
    field_ends_.clear();
  }
  if (!row_ended_) throw error("a quote is never closed");
  return false;
}

std::optional<double> TableReader::number(std::size_t column) const {
  if (column >= fields_.size()) return std::nullopt;
  const std::optional<double> value = to_number(fields_[column]);
  if (value || separator_ == ',') return value;
  std::string text{fields_[column]};
  std::ranges::replace(text, ',', '.');
  return to_number(text);
}

}  // namespace cochlet::host
