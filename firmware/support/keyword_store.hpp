// Keeps one keyword in flash, so that losing power at any moment leaves the old one or the new one.
#pragma once

#include <cochlet/model.hpp>

#include "board.hpp"

namespace firmware {

/// Two slots, of which one is in use. A record checks itself, so a half-written one is not found.
class KeywordStore {
 public:
  /// Each half of `flash` is whole pages.
  explicit KeywordStore(cochlet::Bytes flash)
      : slots_{flash.first(flash.size() / 2), flash.last(flash.size() / 2)} {}

  /// Points into flash, or is null.
  [[nodiscard]] const cochlet::Keyword* load() const {
    const cochlet::Keyword* first = keyword_in(slots_[0]);
    return first != nullptr ? first : keyword_in(slots_[1]);
  }

  /// What `load` returned earlier must be out of use. Returns false, with the old keyword still
  /// there, if the new one does not fit or does not read back.
  bool save(const cochlet::Keyword& keyword) {
    const std::size_t spare = keyword_in(slots_[0]) != nullptr ? 1 : 0;
    if (keyword.bytes().size() > slots_[spare].size()) return false;
    board::erase(slots_[spare]);
    board::program(slots_[spare].data(), keyword.bytes());
    const cochlet::Keyword* written = keyword_in(slots_[spare]);
    if (written == nullptr || written->header.checksum != keyword.header.checksum) return false;
    board::erase(slots_[1 - spare]);
    return true;
  }

 private:
  static const cochlet::Keyword* keyword_in(cochlet::Bytes slot) {
    const cochlet::Keyword* keyword = nullptr;
    return cochlet::Keyword::open(slot, keyword) == cochlet::Status::kOk ? keyword : nullptr;
  }

  std::array<cochlet::Bytes, 2> slots_;
};

}  // namespace firmware
