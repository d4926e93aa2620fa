//===- Bytes.h - A range of addresses -------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_BYTES_H
#define GPULSP_SERVER_RUNTIME_BYTES_H

#include <algorithm>
#include <cstdint>
#include <span>

namespace mlir::gpulsp::runtime {

struct Bytes {
  Bytes() = default;
  Bytes(const char *begin, size_t size) : begin(begin), end(begin + size) {}
  Bytes(std::span<char> span) : Bytes(span.data(), span.size()) {}

  static Bytes getAll() {
    Bytes all;
    all.end = reinterpret_cast<const char *>(UINTPTR_MAX);
    return all;
  }

  size_t size() const { return uintptr_t(end) - uintptr_t(begin); }
  /// Those that are in both.
  Bytes operator&(Bytes other) const {
    other.begin = std::max(begin, other.begin);
    other.end = std::max(other.begin, std::min(end, other.end));
    return other;
  }

  const char *begin = nullptr, *end = nullptr;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_BYTES_H
