//===- Matrices.cpp - Tensor-core operations ------------------------------===//
//
// PTX leaves open which lane holds which element of a `wmma` fragment. Here the
// lanes hold the matrix in row-major order, repeated if they have room to
// spare.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/simulator/Matrices.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/Findings.h"
#include "server/runtime/simulator/Numbers.h"
#include <cmath>
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

static double readElement(NumberType type, const char *data, size_t index) {
  uint64_t bits = 0;
  std::memcpy(&bits, data + index * type.bits / 8, (type.bits + 7) / 8);
  return toDouble(type, bits >> index * type.bits % 8);
}

static void writeSum(NumberType type, char *data, size_t index, double sum,
                     bool saturates) {
  uint64_t bits = type.isFloat()
                      ? toFloat(type, sum, Rounding::NearestEven, saturates)
                  : saturates ? toInteger(type, sum)
                              : int64_t(sum);
  std::memcpy(data + index * type.bits / 8, &bits, type.bits / 8);
}

static const Multiplication &getMultiplication(const Thread &thread) {
  return *static_cast<const Multiplication *>(thread.operands);
}

/// The row and column of a lane's `e`th element.
static std::pair<size_t, size_t> locate(const Fragment &fragment, size_t lane,
                                        size_t e) {
  size_t group = lane / 4, member = lane % 4;
  size_t perWord = std::max(32 / fragment.element.bits, 1u), word = e / perWord;
  size_t inWords = member * perWord + e % perWord;
  // The matrices of the pairs of quads are stacked.
  size_t top = group % 4 * fragment.rows / 4, half = lane / 16 * 4;
  switch (fragment.layout) {
  case Fragment::MmaA:
    return {group + word % 2 * 8, word / 2 * 4 * perWord + inWords};
  case Fragment::MmaB:
    return {word * 4 * perWord + inWords, group};
  case Fragment::MmaC:
    return {group + e / 2 * 8, member * 2 + e % 2};
  case Fragment::QuadRows:
    if (fragment.rows == 16)
      return {top + member, half + e};
    return {top + half + member, e};
  case Fragment::QuadColumns:
    if (fragment.rows == 16)
      return {top + e, half + member};
    return {top + half + e, member};
  case Fragment::QuadSums:
    return {top + half + (lane & 1) + (e & 2), (e & 5) + (lane & 2)};
  default:
    size_t index = lane * fragment.elementsPerLane + e;
    if (fragment.layout == Fragment::WmmaColumns)
      return {index % fragment.rows, index / fragment.rows};
    return {index / fragment.columns % fragment.rows, index % fragment.columns};
  }
}

/// Spreads the columns of a sparse A, which has 16 rows, over twice as many.
static std::vector<double> expand(const std::vector<double> &a,
                                  std::span<Thread> warp) {
  const Multiplication &operands = getMultiplication(warp[0]);
  size_t columns = operands.fragments[0].columns;
  unsigned bits = operands.fragments[0].element.bits;
  // Two bits place a unit among four. A 32-bit element is two units, and two
  // 4-bit elements are one.
  size_t unitBits = std::clamp(bits, 8u, 16u);
  size_t unitsPerRow = columns * bits / unitBits;
  size_t numLanes = unitsPerRow / 8;
  std::vector<double> dense(2 * a.size());
  for (size_t row = 0; row < 16; ++row)
    for (size_t column = 0; column < columns; ++column) {
      size_t unit = column * bits / unitBits;
      size_t member = bits >= 16 ? unit / 8 : unit / 16 * 2 + row / 8;
      size_t shift = bits >= 16 ? row / 8 * 16 + unit % 8 * 2 : unit % 16 * 2;
      const Thread &owner =
          warp[row % 8 * 4 + (operands.selector * numLanes + member) % 4];
      size_t place =
          unit / 2 * 4 + (getMultiplication(owner).metadata >> shift & 3);
      size_t target = place * unitBits / bits + (bits == 4 ? column % 2 : 0);
      dense[2 * row * columns + target] = a[row * columns + column];
    }
  return dense;
}

static void multiply(std::span<Thread> warp, uint32_t) {
  const Multiplication &operands = getMultiplication(warp[0]);
  const Fragment *fragments = operands.fragments;
  std::vector<double> matrices[3];
  size_t offset = 0;
  for (unsigned i = 0; i < 3; ++i) {
    const Fragment &fragment = fragments[i];
    matrices[i].resize(size_t(fragment.rows) * fragment.columns);
    for (const Thread &thread : warp)
      for (size_t e = 0; e < fragment.elementsPerLane; ++e) {
        auto [row, column] = locate(fragment, thread.getLane(), e);
        matrices[i][row * fragment.columns + column] = readElement(
            fragment.element, getMultiplication(thread).inputs + offset, e);
      }
    offset += fragment.getBytesPerLane();
  }

  auto &[a, b, c] = matrices;
  if (operands.isSparse)
    a = expand(a, warp);
  const Fragment &result = fragments[3];
  size_t depth = a.size() / result.rows, columns = result.columns;
  size_t rowsPerProduct = result.rows * depth / fragments[1].rows;
  for (const Thread &thread : warp)
    for (size_t e = 0; e < result.elementsPerLane; ++e) {
      auto [row, column] = locate(result, thread.getLane(), e);
      const double *left = &a[row * depth];
      const double *right = &b[row / rowsPerProduct * depth * columns + column];
      double sum = c[row * columns + column];
      for (size_t k = 0; k < depth; ++k) {
        double x = left[k], y = right[k * columns];
        sum = result.element.bits == 64 ? std::fma(x, y, sum)
              : operands.usesXor        ? sum + (x != y)
                                        : sum + x * y;
      }
      writeSum(result.element, getMultiplication(thread).output, e, sum,
               operands.saturates);
    }
}

/// Has the whole warp carry out `action`, and reports it if lanes are missing.
template <WarpAction action>
static void meetWholeWarp(SiteId site, void *operands) {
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
/// One lane's part in an `ldmatrix` or `stmatrix`.
struct RowExchange {
  uint16_t row[8];
  uint32_t numMatrices, isTransposed;
  uint16_t *elements;
};
} // namespace

template <bool loads>
static void exchangeRows(std::span<Thread> warp, uint32_t) {
  auto get = [&](size_t lane) -> RowExchange & {
    return *static_cast<RowExchange *>(warp[lane].operands);
  };
  for (size_t lane = 0; lane < warpSize; ++lane)
    for (size_t e = 0; e < size_t(2) * get(lane).numMatrices; ++e) {
      size_t row = lane / 4, column = lane % 4 * 2 + e % 2;
      if (get(lane).isTransposed)
        std::swap(row, column);
      uint16_t &inRow = get(e / 2 * 8 + row).row[column];
      uint16_t &inLane = get(lane).elements[e];
      (loads ? inLane : inRow) = loads ? inRow : inLane;
    }
}

/// Returns whether this lane names a row of an `ldmatrix` or `stmatrix`, and
/// reports one that is misaligned.
static bool checkRow(SiteId site, const char *row, uint32_t numMatrices) {
  if (!row || currentThread->getLane() >= 8 * numMatrices)
    return false;
  constexpr size_t rowBytes = sizeof(RowExchange::row);
  if (uintptr_t(row) % rowBytes)
    reportMisaligned(site, "a row address", uintptr_t(row), rowBytes);
  return true;
}

/// PTX wants each row of a `wmma` aligned to the size of a lane's fragment.
/// CUDA allows any stride of a multiple of 16 bytes, and passes it on to PTX.
static void checkMatrix(SiteId site, const Fragment &fragment,
                        const char *matrix, uint32_t stride) {
  size_t ofAddress = std::min<size_t>(fragment.getBytesPerLane(), 32);
  size_t ofStride = std::min<size_t>(ofAddress, 16);
  size_t elements = ofStride * 8 / fragment.element.bits;
  if (stride % elements) {
    bool isGpuOp = getManifest().sites[site].op.starts_with("gpu.");
    reportAccess("misaligned", site,
                 concat("needs a ", isGpuOp ? "leadDimension" : "stride",
                        " that is a multiple of ", elements, " elements (",
                        ofStride, " bytes), but it is ", stride));
  } else if (uintptr_t(matrix) % ofAddress) {
    reportMisaligned(site, "an address", uintptr_t(matrix), ofAddress);
  }
}

/// Meets the other lanes of a `wmma` load or store, which must all agree.
static void checkSamePlace(SiteId site, char *matrix, uint32_t stride) {
  using Place = std::pair<char *, uint32_t>;
  Place own(matrix, stride);
  Thread &thread = *currentThread;
  thread.operands = &own;
  thread.meetWarp(site, ~0u, [](std::span<Thread> warp, uint32_t lanes) {
    Place first = *static_cast<Place *>(warp[std::countr_zero(lanes)].operands);
    for (Thread &lane : warp)
      if (lanes >> lane.getLane() & 1)
        lane.result = *static_cast<Place *>(lane.operands) != first;
  });
  if (thread.result)
    reportAccess(
        "invalid-lane", site,
        "has another address or stride than the first lane of its warp");
}

/// Calls `access` with the address of each of this lane's elements, its
/// offset in the fragment, and its size. Elements below a byte go together.
template <typename Access>
static void forEachElement(SiteId site, const Fragment &fragment, char *matrix,
                           uint32_t stride, bool isColumnMajor, Access access) {
  Thread &thread = *currentThread;
  checkMatrix(site, fragment, matrix, stride);
  checkSamePlace(site, matrix, stride);
  // How hardware spreads these accesses is not known, so they are not counted.
  thread.isInStep = false;
  size_t bits = fragment.element.bits, step = std::max<size_t>(8 / bits, 1);
  for (size_t e = 0; e < fragment.elementsPerLane; e += step) {
    auto [row, column] = locate(fragment, thread.getLane(), e);
    size_t at = isColumnMajor ? column * stride + row : row * stride + column;
    access(matrix + at * bits / 8, e * bits / 8, (bits + 7) / 8);
  }
  thread.meetWarp(site, ~0u, [](std::span<Thread>, uint32_t) {});
}

void runtime::multiplyMatrices(SiteId site, Multiplication operands) {
  std::memset(operands.output, 0, operands.fragments[3].getBytesPerLane());
  meetWholeWarp<multiply>(site, &operands);
}

uint32_t runtime::transposeMatrix(SiteId site, uint32_t pair) {
  auto elements = std::bit_cast<std::array<uint16_t, 2>>(pair);
  RowExchange operands = {{}, 1, false, elements.data()};
  meetWholeWarp<exchangeRows<false>>(site, &operands);
  operands.isTransposed = true;
  meetWholeWarp<exchangeRows<true>>(site, &operands);
  return std::bit_cast<uint32_t>(elements);
}

extern "C" {

void gpulspLoadMatrix(SiteId site, const Fragment *fragment, char *matrix,
                      uint32_t stride, uint32_t isColumnMajor,
                      const Subscript *subscript, char *elements) {
  forEachElement(site, *fragment, matrix, stride, isColumnMajor,
                 [&](char *address, size_t offset, size_t bytes) {
                   std::memcpy(elements + offset,
                               loadAsWarp(site, address, bytes, subscript),
                               bytes);
                 });
}

void gpulspStoreMatrix(SiteId site, const Fragment *fragment, char *matrix,
                       uint32_t stride, uint32_t isColumnMajor,
                       const Subscript *subscript, const char *elements) {
  forEachElement(site, *fragment, matrix, stride, isColumnMajor,
                 [&](char *address, size_t offset, size_t bytes) {
                   storeAsWarp(site, address, bytes, elements + offset,
                               subscript);
                 });
}

void gpulspMultiplyMatrices(SiteId site, const Fragment *fragments,
                            const char *inputs, char *output) {
  multiplyMatrices(site, {fragments, inputs, output});
}

void gpulspLoadMatrixRows(SiteId site, char *row, uint32_t numMatrices,
                          uint32_t isTransposed, uint16_t *output) {
  RowExchange operands = {{}, numMatrices, isTransposed, output};
  std::fill_n(output, 2 * numMatrices, 0);
  if (checkRow(site, row, numMatrices))
    std::memcpy(operands.row, loadAsWarp(site, row, sizeof(operands.row)),
                sizeof(operands.row));
  meetWholeWarp<exchangeRows<true>>(site, &operands);
}

void gpulspStoreMatrixRows(SiteId site, char *row, uint32_t numMatrices,
                           uint32_t isTransposed, uint16_t *input) {
  RowExchange operands = {{}, numMatrices, isTransposed, input};
  meetWholeWarp<exchangeRows<false>>(site, &operands);
  if (checkRow(site, row, numMatrices))
    storeAsWarp(site, row, sizeof(operands.row),
                reinterpret_cast<char *>(operands.row));
}

} // extern "C"
