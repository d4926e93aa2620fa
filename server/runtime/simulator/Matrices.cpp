//===- Matrices.cpp - Tensor-core operations ------------------------------===//
//
// PTX leaves open which lane holds which element of a `wmma` fragment. Here the
// lanes hold the matrix in row-major order, repeated if they have room to
// spare.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/Floats.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/Findings.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

namespace {
struct Multiplication {
  /// A, B, C and the result.
  const Fragment *fragments;
  /// This lane's part of the first three, back to back, and of the result.
  const char *inputs;
  char *output;
};
} // namespace

static double readElement(const Fragment &fragment, const char *data,
                          size_t index) {
  auto read = [&]<typename T>(T element) -> double {
    std::memcpy(&element, data + index * sizeof(T), sizeof(T));
    return element;
  };
  return fragment.elementBytes == 2   ? read(Half())
         : fragment.elementBytes == 4 ? read(float())
                                      : read(double());
}

static void writeElement(const Fragment &fragment, char *data, size_t index,
                         double value) {
  auto write = [&]<typename T>(T element) {
    std::memcpy(data + index * sizeof(T), &element, sizeof(T));
  };
  fragment.elementBytes == 2   ? write(Half(value))
  : fragment.elementBytes == 4 ? write(float(value))
                               : write(value);
}

static const Multiplication &getMultiplication(const Thread &thread) {
  return *static_cast<const Multiplication *>(thread.operands);
}

/// The row and column of a lane's `e`th element.
static std::pair<size_t, size_t> locate(const Fragment &fragment, size_t lane,
                                        size_t e) {
  size_t group = lane / 4, member = lane % 4;
  size_t perWord = std::max(4 / fragment.elementBytes, 1u), word = e / perWord;
  size_t inWords = member * perWord + e % perWord;
  switch (fragment.layout) {
  case Fragment::MmaA:
    return {group + word % 2 * 8, word / 2 * 4 * perWord + inWords};
  case Fragment::MmaB:
    return {word * 4 * perWord + inWords, group};
  case Fragment::MmaC:
    return {group + e / 2 * 8, member * 2 + e % 2};
  default:
    size_t index = lane * fragment.elementsPerLane + e;
    return {index / fragment.columns % fragment.rows, index % fragment.columns};
  }
}

static void multiply(std::span<Thread> warp, uint32_t) {
  const Fragment *fragments = getMultiplication(warp[0]).fragments;
  std::vector<double> matrices[3];
  size_t offset = 0;
  for (unsigned i = 0; i < 3; ++i) {
    const Fragment &fragment = fragments[i];
    matrices[i].resize(size_t(fragment.rows) * fragment.columns);
    for (const Thread &thread : warp)
      for (size_t e = 0; e < fragment.elementsPerLane; ++e) {
        auto [row, column] = locate(fragment, thread.getLane(), e);
        matrices[i][row * fragment.columns + column] =
            readElement(fragment, getMultiplication(thread).inputs + offset, e);
      }
    offset += size_t(fragment.elementsPerLane) * fragment.elementBytes;
  }

  auto &[a, b, c] = matrices;
  const Fragment &result = fragments[3];
  size_t depth = fragments[0].columns, columns = result.columns;
  for (const Thread &thread : warp)
    for (size_t e = 0; e < result.elementsPerLane; ++e) {
      auto [row, column] = locate(result, thread.getLane(), e);
      double sum = c[row * columns + column];
      for (size_t k = 0; k < depth; ++k)
        sum += a[row * depth + k] * b[k * columns + column];
      writeElement(result, getMultiplication(thread).output, e, sum);
    }
}

/// Has the whole warp carry out `action`, and reports it if lanes are missing.
template <WarpAction action>
static void meetWholeWarp(SiteId site, const void *operands) {
  Thread &thread = *currentThread;
  thread.operands = operands;
  thread.meetWarp(site, ~0u, [](std::span<Thread> warp, uint32_t lanes) {
    for (Thread &thread : warp)
      if (lanes >> thread.getLane() & 1)
        thread.result = std::popcount(lanes);
    if (lanes == ~0u)
      action(warp, lanes);
  });
  if (thread.result == warpSize)
    return;
  Block &block = *thread.block;
  block.requireOrder();
  addFinding("divergent-barrier", site, 0, [&] {
    return concat(
        getManifest().sites[site].op, " needs all 32 lanes of a warp, but ",
        block.describe(block.number, thread.id), " is one of ", thread.result);
  });
}

namespace {
/// One lane's part in an `ldmatrix`.
struct RowExchange {
  uint16_t row[8];
  uint32_t numMatrices, isTransposed;
  uint16_t *output;
};
} // namespace

static void exchangeRows(std::span<Thread> warp, uint32_t) {
  auto get = [&](size_t lane) -> const RowExchange & {
    return *static_cast<const RowExchange *>(warp[lane].operands);
  };
  for (size_t lane = 0; lane < warpSize; ++lane)
    for (size_t e = 0; e < size_t(2) * get(lane).numMatrices; ++e) {
      size_t row = lane / 4, column = lane % 4 * 2 + e % 2;
      if (get(lane).isTransposed)
        std::swap(row, column);
      get(lane).output[e] = get(e / 2 * 8 + row).row[column];
    }
}

/// Calls `access` with the address of each of this lane's elements, and its
/// offset in the fragment.
template <typename Access>
static void forEachElement(SiteId site, const Fragment &fragment, char *matrix,
                           uint32_t stride, bool isColumnMajor, Access access) {
  Thread &thread = *currentThread;
  auto meet = [&] {
    thread.meetWarp(site, ~0u, [](std::span<Thread>, uint32_t) {});
  };
  meet();
  // How hardware spreads these accesses is not known, so they are not counted.
  thread.isInStep = false;
  for (size_t e = 0; e < fragment.elementsPerLane; ++e) {
    auto [row, column] = locate(fragment, thread.getLane(), e);
    size_t at = isColumnMajor ? column * stride + row : row * stride + column;
    access(matrix + at * fragment.elementBytes, e * fragment.elementBytes);
  }
  meet();
}

extern "C" {

void gpulspLoadMatrix(SiteId site, const Fragment *fragment, char *matrix,
                      uint32_t stride, uint32_t isColumnMajor,
                      const Subscript *subscript, char *elements) {
  uint32_t bytes = fragment->elementBytes;
  forEachElement(site, *fragment, matrix, stride, isColumnMajor,
                 [&](char *address, size_t offset) {
                   std::memcpy(elements + offset,
                               gpulspLoad(address, bytes, site, 0, subscript),
                               bytes);
                 });
}

void gpulspStoreMatrix(SiteId site, const Fragment *fragment, char *matrix,
                       uint32_t stride, uint32_t isColumnMajor,
                       const Subscript *subscript, const char *elements) {
  forEachElement(site, *fragment, matrix, stride, isColumnMajor,
                 [&](char *address, size_t offset) {
                   gpulspStore(address, fragment->elementBytes, site, 0,
                               subscript, elements + offset);
                 });
}

void gpulspMultiplyMatrices(SiteId site, const Fragment *fragments,
                            const char *inputs, char *output) {
  std::memset(output, 0,
              size_t(fragments[3].elementsPerLane) * fragments[3].elementBytes);
  Multiplication operands = {fragments, inputs, output};
  meetWholeWarp<multiply>(site, &operands);
}

/// `ldmatrix`: each group of 8 lanes names the rows of one 8x8 matrix.
void gpulspLoadMatrixRows(SiteId site, char *row, uint32_t numMatrices,
                          uint32_t isTransposed, uint16_t *output) {
  RowExchange operands = {{}, numMatrices, isTransposed, output};
  std::fill_n(output, 2 * numMatrices, 0);
  if (currentThread->getLane() < 8 * numMatrices)
    std::memcpy(operands.row,
                gpulspLoad(row, sizeof(operands.row), site, 0, nullptr),
                sizeof(operands.row));
  meetWholeWarp<exchangeRows>(site, &operands);
}

} // extern "C"
