//===- Buffers.cpp - Seeding and summing up buffers -----------------------===//

#include "server/runtime/Allocations.h"
#include "server/runtime/Floats.h"
#include "server/runtime/MemRefs.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Findings.h"
#include <cmath>
#include <cstring>
#include <map>
#include <random>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

namespace {
/// Reads a buffer that may be on the device, a piece at a time.
class PieceReader {
public:
  explicit PieceReader(std::span<char> span) : span(span) {}

  /// A copy of the bytes from `address` to the end of its piece.
  std::span<const char> read(const char *address) {
    size_t offset = address - span.data();
    if (size_t start = offset - offset % pieceBytes;
        piece.empty() || start != pieceStart) {
      pieceStart = start;
      piece.resize(std::min(pieceBytes, span.size() - start));
      getBackend().copy(0, defaultStream, piece.data(), &span[start],
                        piece.size());
      getBackend().synchronize(0, noToken);
    }
    return std::span(piece).subspan(offset - pieceStart);
  }

private:
  static constexpr size_t pieceBytes = 1 << 18;

  std::span<char> span;
  std::vector<char> piece;
  size_t pieceStart = 0;
};
} // namespace

/// The hash of each input's bytes as they were seeded.
static std::map<uint32_t, size_t> seededHashes;

static size_t hashInput(const MemRefView &memref) {
  std::span span = memref.getSpan();
  return std::hash<std::string_view>()({span.data(), span.size()});
}

/// Calls `action` with a value of the C++ type for the buffer's elements.
template <typename Action>
static void withElementType(uint32_t buffer, Action action) {
  const std::string &type = getManifest().buffers[buffer].elementType;
  if (type == "f16")
    action(Half());
  else if (type == "bf16")
    action(BFloat());
  else if (type == "f32")
    action(float());
  else if (type == "f64")
    action(double());
  else if (type == "i1")
    action(bool());
  else if (type == "i8")
    action(int8_t());
  else if (type == "i16")
    action(int16_t());
  else if (type == "i32")
    action(int32_t());
  else
    action(int64_t());
}

/// Calls `action` with copies of all elements, many at a time, in the order of
/// their addresses as far as they have one.
template <typename Action>
static void readAllElements(MemRefView memref, PieceReader &reader,
                            Action action) {
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < memref.sizes.size(); ++axis)
    axes.emplace_back(memref.strides[axis], memref.sizes[axis]);
  std::ranges::sort(axes, std::greater(),
                    [](auto axis) { return std::abs(axis.first); });
  std::vector<int64_t> strides, sizes;
  for (auto [stride, size] : axes) {
    strides.push_back(stride);
    sizes.push_back(size);
  }
  memref.strides = strides;
  memref.sizes = sizes;
  memref.forEachRun([&](const char *run, int64_t count) {
    for (const char *end = run + count * memref.elementBytes; run < end;) {
      std::span piece = reader.read(run);
      piece = piece.first(std::min<size_t>(piece.size(), end - run));
      action(piece);
      run += piece.size();
    }
  });
}

template <typename T>
static std::string describeValues(const MemRefView &memref) {
  using Number = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  using Range = std::numeric_limits<Number>;
  auto load = [](const char *address) -> Number {
    T element;
    std::memcpy(&element, address, sizeof(T));
    return element;
  };
  constexpr int64_t numShown = 8;
  PieceReader reader(memref.getSpan());
  int64_t numNaNs = 0, count = memref.getNumElements();
  std::vector<Number> first(std::min(count, numShown));
  for (size_t i = 0; i < first.size(); ++i)
    first[i] = load(reader.read(memref.data + memref.getOffset(i)).data());

  Number min = Range::has_infinity ? Range::infinity() : Range::max();
  Number max = Range::has_infinity ? -Range::infinity() : Range::min();
  readAllElements(memref, reader, [&](std::span<const char> piece) {
    for (size_t at = 0; at < piece.size(); at += sizeof(T)) {
      Number value = load(&piece[at]);
      numNaNs += std::isnan(value);
      // A NaN compares false, and so changes neither.
      min = std::min(min, value);
      max = std::max(max, value);
    }
  });
  std::string text =
      concat('[', joinWith(first, ", "), count > numShown ? ", ...]" : "]");
  if (count > numNaNs)
    text += concat(", min ", min, ", max ", max);
  if (!std::is_integral_v<T>)
    text += concat(", ", numNaNs, " NaN");
  return text;
}

/// Integers stay below `integerLimit`, so that they can serve as indices.
/// Fractions are multiples of 1/128 in (0, 1], which every float type holds.
extern "C" void gpulspSeedBuffer(int32_t buffer, int64_t integerLimit,
                                 int64_t rank, void *descriptor) {
  withElementType(buffer, [&]<typename T>(T) {
    constexpr bool isInteger = std::is_integral_v<T>;
    constexpr uint32_t numFractions = 128;
    uint32_t limit = std::is_same_v<T, bool> ? 2 : integerLimit;
    T fractions[numFractions];
    for (uint32_t i = 0; i < numFractions; ++i)
      fractions[i] = T(float(i + 1) / numFractions);

    // An input is shared memory, which the host can write in place.
    MemRefView memref(rank, descriptor, sizeof(T));
    if (memref.getRunLength() < memref.getNumElements())
      std::ranges::fill(memref.getSpan(), 0);
    std::mt19937 random(buffer);
    memref.forEachRun([&](char *run, int64_t count) {
      for (int64_t i = 0; i < count; ++i) {
        uint32_t bits = random();
        T element =
            isInteger ? T(bits % limit) : fractions[bits % numFractions];
        std::memcpy(run + i * sizeof(T), &element, sizeof(T));
      }
    });
    Allocation &input = *findAllocation(memref.allocation);
    input.kind = Allocation::Kind::Input;
    if (input.size)
      getBackend().noteHostWrite({input.data, input.size});
    seededHashes[buffer] = hashInput(memref);
  });
}

static constexpr char spoilt[] = " is not shown, as a fault may have spoilt it";

/// Whether the entry's scalar result may be printed. If not, says why.
extern "C" int32_t gpulspShowsResult(int32_t index) {
  getBackend().synchronize(0, noToken);
  if (!reportFaults())
    return true;
  report({Event::Kind::Buffer, concat("result ", index, spoilt)});
  return false;
}

/// Reports a buffer, unless it is an input that has not changed or is freed.
extern "C" void gpulspSummarizeBuffer(int32_t buffer, int64_t rank,
                                      void *descriptor) {
  getBackend().synchronize(0, noToken);
  withElementType(buffer, [&]<typename T>(T) {
    MemRefView memref(rank, descriptor, sizeof(T));
    const BufferInfo &info = getManifest().buffers[buffer];
    Allocation *allocation = findAllocation(memref.allocation);
    if (auto seeded = seededHashes.find(buffer); seeded != seededHashes.end()) {
      if (!allocation || allocation->freedAt ||
          seeded->second == hashInput(memref))
        return;
    } else if (allocation && allocation->freedAt) {
      addFinding("out-of-bounds", *allocation->freedAt, 0, [&] {
        return concat("this frees ", info.name, ", which the function returns");
      });
    }
    std::string name = concat(info.name, ": ", joinWith(memref.sizes, "x"),
                              rank ? "x" : "", info.elementType);
    report(
        {Event::Kind::Buffer,
         name + (reportFaults() ? spoilt : " = " + describeValues<T>(memref))});
  });
}
