#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace nestprof::binary {

using Bytes = std::span<const std::uint8_t>;

// Reads little-endian fields. Past the end it yields zeros and turns false.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : bytes_(bytes) {}

  explicit operator bool() const { return good_; }
  bool at_end() const { return position_ == bytes_.size(); }
  std::size_t position() const { return position_; }

  Bytes take(std::uint64_t count) {
    if (count > bytes_.size() - position_) {
      good_ = false;
      position_ = bytes_.size();
      return {};
    }
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }

  // `size` is 1 to 8 bytes.
  std::uint64_t fixed(unsigned size, bool is_signed = false) {
    std::uint64_t value = 0;
    unsigned bits = 0;
    for (const std::uint64_t byte : take(size)) {
      value |= byte << bits;
      bits += 8;
    }
    return is_signed ? sign_extend(value, bits) : value;
  }

  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned bits = 0; bits < 64; bits += 7) {
      const std::uint64_t byte = fixed(1);
      value |= (byte & 0x7f) << bits;
      if (byte < 0x80) return is_signed ? sign_extend(value, bits + 7) : value;
    }
    good_ = false;
    return 0;
  }

  std::string_view string() {
    const auto* text = reinterpret_cast<const char*>(bytes_.data()) + position_;
    std::size_t length = 0;
    while (fixed(1) != 0) ++length;
    return {text, length};
  }

  static std::uint64_t sign_extend(std::uint64_t value, unsigned bits) {
    if (bits == 0 || bits >= 64) return value;
    const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
    return (value ^ sign) - sign;
  }

 private:
  Bytes bytes_;
  std::size_t position_ = 0;
  bool good_ = true;
};

}  // namespace nestprof::binary
