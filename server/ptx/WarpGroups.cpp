//===- WarpGroups.cpp - wgmma, on matrices in shared memory ---------------===//
//
// Each warp of the group has 16 rows of the product. It loads its part of A and
// B as the fragments of `mma`, and multiplies them at once.
//
//===----------------------------------------------------------------------===//

#include "server/ptx/Decoder.h"
#include "server/runtime/simulator/Access.h"
#include "server/runtime/simulator/Matrices.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

namespace {
/// A or B, with its rows along M or N. A row of one product has 32 bytes.
struct SharedMatrix {
  /// Where the `byte`th byte of a row is.
  uint32_t getAddress(uint32_t row, uint32_t byte) const {
    auto getField = [&](unsigned first) {
      return uint32_t(descriptor >> first & 0x3fff) * 16;
    };
    uint32_t leading = getField(16), stride = getField(32);
    // Eight lines of this many bytes make up one pattern of the swizzle.
    uint32_t width = descriptor >> 62 ? 256 >> (descriptor >> 62) : 16;
    uint32_t line = isTransposed ? byte / 2 : row;
    uint32_t across = isTransposed ? row * 2 : byte;
    if (isTransposed && width == 16)
      std::swap(leading, stride);
    uint32_t address = getField(0) + line / 8 * stride + line % 8 * width +
                       across / width * leading + across % width;
    uint32_t firstLine = descriptor >> 49 & 7;
    return address ^ ((address / 128 - firstLine) % (width / 16)) * 16;
  }

  uint32_t loadWord(Frame &f, const Instruction &i, uint32_t row,
                    uint32_t byte) const {
    uint32_t word = 0, size = isTransposed ? 2 : 4;
    for (uint32_t at = 0; at < 4; at += size)
      if (char *address = f.locateAt(i, getAddress(row, byte + at), size, size))
        std::memcpy(reinterpret_cast<char *>(&word) + at,
                    runtime::loadAsWarp(i.site, address, size), size);
    return word;
  }

  uint64_t descriptor;
  bool isTransposed;
};

/// The operands after the `count` sums. A is a descriptor and three unused
/// slots, or four registers.
enum GroupOperand {
  FirstOfA,
  DescriptorOfB = 4,
  KeepsSums,
  ScaleOfA,
  ScaleOfB,
  TransposesA,
  TransposesB,
};
} // namespace

static void executeGroupProduct(Frame &f, const Instruction &i) {
  auto get = [&](unsigned index) { return f[i.operands[i.count + index]]; };
  const auto &fragments = f.function.fragments[i.variant];
  unsigned id = runtime::currentThread->id;
  uint32_t group = id % 32 / 4, byte = id % 4 * 4;
  uint32_t signs = 0;
  if (int32_t(get(ScaleOfA)) != int32_t(get(ScaleOfB)))
    for (unsigned bit = 0; bit < 32; bit += fragments[0].element.bits)
      signs |= 0x80000000 >> bit;

  // A, B and the sums of eight columns.
  uint32_t inputs[4 + 2 + 4], output[4];
  bool isShared = i.operands[i.count + FirstOfA + 1] == sinkSlot;
  SharedMatrix a = {get(FirstOfA), get(TransposesA) != 0};
  SharedMatrix b = {get(DescriptorOfB), get(TransposesB) != 0};
  for (unsigned k = 0; k < 4; ++k) {
    uint32_t row = id / 32 % 4 * 16 + k % 2 * 8 + group;
    inputs[k] = signs ^ (isShared ? a.loadWord(f, i, row, k / 2 * 16 + byte)
                                  : get(FirstOfA + k));
  }
  unsigned numSums = fragments[3].getBytesPerLane() / 4;
  for (unsigned first = 0; first < i.count; first += numSums) {
    for (unsigned k = 0; k < 2; ++k)
      inputs[4 + k] =
          b.loadWord(f, i, first / numSums * 8 + group, k * 16 + byte);
    for (unsigned k = 0; k < numSums; ++k)
      inputs[6 + k] = get(KeepsSums) & 1 ? f[i.operands[first + k]] : 0;
    runtime::multiplyMatrices(
        i.site, {fragments.data(), reinterpret_cast<char *>(inputs),
                 reinterpret_cast<char *>(output), i.staysFinite});
    for (unsigned k = 0; k < numSums; ++k)
      f[i.operands[first + k]] = output[k];
  }
}

static void decodeGroupProduct(Decoder &d) {
  auto [m, n, k] = takeMatrixShape(d);
  d.staysFinite = d.take("satfinite");
  Type sums = d.takeType(), a = d.takeType(), b = d.takeType();
  d.check(m == 64 && n % 8 == 0 && n <= 256 && k * a.bits == 256 &&
          a.bits == b.bits && a.bits >= 8 && a.bits <= 32 &&
          (sums.bits == 16 || sums.bits == 32));
  d.addResults(d.count = n * sums.bits / 64);
  unsigned slotsOfA = d.addVector(u64);
  d.check(slotsOfA == 1 || slotsOfA == 4);
  d.operands.resize(d.count + DescriptorOfB, sinkSlot);
  d.addSource(u64);
  d.addSource(pred);
  // Only floats have scales, and only those of 16 bits can be transposed.
  for (bool isWritten :
       {a.isFloat(), a.isFloat(), a.bits == 16 && slotsOfA == 1, a.bits == 16})
    if (isWritten)
      d.addSource(s32);
    else
      d.operands.push_back(d.names.getConstant(0));

  Fragment result = {Fragment::MmaC, 16, 8, sums, 4};
  addFragments(d, {Fragment{Fragment::MmaA, 16, k, a, k / 2},
                   Fragment{Fragment::MmaB, k, 8, b, k / 4}, result, result});
  d.space = Space::Shared;
  d.addSite();
  d.execute = executeGroupProduct;
}

void ptx::addWarpGroupInstructions(InstructionSet &set) {
  set["wgmma"] = [](Decoder &d) {
    d.ignore({"sync", "aligned"});
    // A product is over at once, so there is nothing to wait for.
    unsigned kind =
        d.require({"mma_async", "wait_group", "fence", "commit_group"});
    if (kind == 0)
      decodeGroupProduct(d);
    else if (kind == 1)
      d.skipSource();
  };
}
