//===- TensorCores.cpp - mma, wmma, ldmatrix and their kin ----------------===//
//
// An instruction's `variant` is the index of its fragments in its function.
//
//===----------------------------------------------------------------------===//

#include "server/ptx/Decoder.h"
#include "server/runtime/Text.h"
#include "server/runtime/simulator/Block.h"
#include "server/runtime/simulator/Matrices.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::ptx;

/// The most that a lane holds of one matrix.
static constexpr size_t maxFragmentBytes = 64;

namespace {
enum Role { A, B, C, D };

struct Shape {
  explicit Shape(std::array<uint32_t, 3> sizes)
      : m(sizes[0]), n(sizes[1]), k(sizes[2]) {}

  Fragment getFragment(Role role, Fragment::Layout layout, Type type) const {
    uint32_t rows = role == B ? k : m, columns = role == A ? k : n;
    return {layout, rows, columns, type, rows * columns / runtime::warpSize};
  }
  Fragment getWmmaFragment(Role role, Type type) const {
    Fragment fragment = getFragment(
        role,
        role == B && type.bits < 8 ? Fragment::WmmaColumns : Fragment::Wmma,
        type);
    if (role <= B && type == f16)
      fragment.elementsPerLane = 16;
    return fragment;
  }

  uint32_t m, n, k;
};
} // namespace

static size_t getRegisterBytes(const Fragment &fragment) {
  return fragment.element.bits == 64 ? 8 : 4;
}

static unsigned countRegisters(const Decoder &d, const Fragment &fragment) {
  size_t bytes = fragment.getBytesPerLane();
  d.check(bytes && bytes % 4 == 0 && bytes <= maxFragmentBytes &&
          fragment.element.bits <= 64);
  return bytes / getRegisterBytes(fragment);
}

/// Copies registers to `bytes`, and advances `operand` past them.
static void gather(Frame &f, const Slot *&operand, const Fragment &fragment,
                   char *bytes) {
  size_t size = getRegisterBytes(fragment);
  for (size_t at = 0; at < fragment.getBytesPerLane(); at += size)
    std::memcpy(bytes + at, &f[*operand++], size);
}

static void scatter(Frame &f, const Slot *operand, const Fragment &fragment,
                    const char *bytes) {
  size_t size = getRegisterBytes(fragment);
  for (size_t at = 0; at < fragment.getBytesPerLane(); at += size)
    std::memcpy(&f[*operand++], bytes + at, size);
}

std::array<uint32_t, 3> ptx::takeMatrixShape(Decoder &d) {
  std::string word(d.takeStarting("m"));
  uint32_t m = 0, n = 0, k = 0;
  std::sscanf(word.c_str(), "m%2un%3uk%3u", &m, &n, &k);
  d.check(m && n && k && word == concat('m', m, 'n', n, 'k', k));
  return {m, n, k};
}

void ptx::addFragments(Decoder &d, const std::array<Fragment, 4> &fragments) {
  auto &all = d.names.getFunction().fragments;
  d.variant = all.size();
  all.push_back(fragments);
}

/// The operands are the `count` results, A, B and C, and if A is sparse, its
/// metadata and selector.
template <bool usesXor>
static void executeMultiplication(Frame &f, const Instruction &i) {
  const auto &fragments = f.function.fragments[i.variant];
  char inputs[3 * maxFragmentBytes], output[maxFragmentBytes];
  const Slot *operand = &i.operands[i.count];
  char *next = inputs;
  for (Role role : {A, B, C}) {
    gather(f, operand, fragments[role], next);
    next += fragments[role].getBytesPerLane();
  }
  runtime::Multiplication operands = {fragments.data(), inputs, output,
                                      i.staysFinite, usesXor};
  if (operand != i.operands.data() + i.operands.size()) {
    operands.isSparse = true;
    operands.metadata = f[operand[0]];
    operands.selector = f[operand[1]];
  }
  runtime::multiplyMatrices(i.site, operands);
  scatter(f, i.operands.data(), fragments[D], output);
}

static void readMultiplication(Decoder &d,
                               const std::array<Fragment, 4> &fragments) {
  d.staysFinite = d.take("satfinite");
  d.ignore({"popc", "and", "rn"});
  d.execute = d.take("xor") ? executeMultiplication<true>
                            : executeMultiplication<false>;
  d.check(fragments[D].element.bits >= 16);
  d.addResults(d.count = countRegisters(d, fragments[D]));
  for (Role role : {A, B, C}) {
    NumberType element = fragments[role].element;
    d.addVector(element.bits < 32 ? u32 : Type{element},
                countRegisters(d, fragments[role]));
  }
  d.addSite();
  addFragments(d, fragments);
}

static void decodeMma(Decoder &d) {
  d.ignore({"sync", "aligned"});
  bool isSparse = d.choose({"sp", "sp::ordered_metadata"}) >= 0;
  Shape shape(takeMatrixShape(d));
  bool isColumnMajor[2];
  for (bool &layout : isColumnMajor)
    layout = d.require({"row", "col"});
  std::array<Fragment, 4> fragments;
  for (Role role : {D, A, B, C})
    fragments[role] = shape.getFragment(
        role, Fragment::Layout(Fragment::MmaA + std::min<int>(role, C)),
        d.takeType());

  if (shape.m == 8 && shape.n == 8 && shape.k == 4 &&
      fragments[A].element == f16) {
    for (Role role : {A, B, C, D}) {
      Fragment &fragment = fragments[role];
      fragment.layout = fragment.element == f32 ? Fragment::QuadSums
                        : role <= B && isColumnMajor[role]
                            ? Fragment::QuadColumns
                            : Fragment::QuadRows;
      fragment.rows *= 4;
      fragment.elementsPerLane *= 4;
    }
  } else {
    d.check(!isColumnMajor[A] && isColumnMajor[B] && shape.n == 8 &&
            (shape.m == 16 || (shape.m == 8 && !isSparse)));
  }
  if (isSparse) {
    fragments[A].columns /= 2;
    fragments[A].elementsPerLane /= 2;
    d.check(fragments[A].element.bits >= 4 && fragments[A].element.bits <= 32);
  }
  readMultiplication(d, fragments);
  if (isSparse)
    d.addSources(2, u32);
}

/// The operands are the registers and the address, in the order of the text,
/// and the stride. `count` says whether the matrix is column-major.
template <bool loads>
static void executeTransfer(Frame &f, const Instruction &i) {
  const Fragment &fragment = f.function.fragments[i.variant][0];
  uint32_t stride = f[i.operands.back()];
  char *matrix = f.locate(i, loads ? i.operands.size() - 3 : 0, 1, 1);
  char elements[maxFragmentBytes] = {};
  const Slot *operand = &i.operands[loads ? 0 : 2];
  if (loads) {
    if (matrix)
      gpulspLoadMatrix(i.site, &fragment, matrix, stride, i.count, nullptr,
                       elements);
    scatter(f, operand, fragment, elements);
  } else if (matrix) {
    gather(f, operand, fragment, elements);
    gpulspStoreMatrix(i.site, &fragment, matrix, stride, i.count, nullptr,
                      elements);
  }
}

static void decodeTransfer(Decoder &d, const Shape &shape, bool loads) {
  auto role = Role(d.require({"a", "b", "c", "d"}));
  d.count = d.require({"row", "col"});
  d.takeSpace();
  Fragment fragment = shape.getWmmaFragment(role, d.takeType());
  unsigned numRegisters = countRegisters(d, fragment);
  if (loads)
    d.addResults(numRegisters);
  d.addAddress();
  if (!loads)
    d.addVector(fragment.element.bits < 32 ? u32 : Type{fragment.element},
                numRegisters);
  if (d.hasOperand())
    d.addSource(u32);
  else
    d.operands.push_back(
        d.names.getConstant(d.count ? fragment.rows : fragment.columns));
  addFragments(d, {fragment});
  d.execute = loads ? executeTransfer<true> : executeTransfer<false>;
}

static void decodeWmma(Decoder &d) {
  d.ignore({"sync", "aligned"});
  unsigned kind = d.require({"load", "store", "mma"});
  Shape shape(takeMatrixShape(d));
  if (kind != 2)
    return decodeTransfer(d, shape, kind == 0);
  // The layouts were dealt with when the fragments were loaded.
  d.ignore({"row", "col"});
  // With factors of f16, only the types of the result and of C are named.
  Type types[4] = {f16, f16, {}, d.takeType()};
  types[C] = d.takeType();
  if (d.hasType()) {
    types[A] = types[C];
    types[B] = d.takeType();
    types[C] = d.takeType();
  }
  std::array<Fragment, 4> fragments;
  for (Role role : {A, B, C, D})
    fragments[role] = shape.getWmmaFragment(role, types[role]);
  readMultiplication(d, fragments);
}

/// `ldmatrix` and `stmatrix`, of `count` matrices; `variant` is for `.trans`.
template <bool loads>
static void executeRows(Frame &f, const Instruction &i) {
  // The other lanes' addresses are not used.
  char *row = runtime::currentThread->getLane() < 8u * i.count
                  ? f.locate(i, loads ? i.count : 0, 16, 1)
                  : nullptr;
  uint16_t elements[8];
  if (loads)
    gpulspLoadMatrixRows(i.site, row, i.count, i.variant, elements);
  for (size_t k = 0; k < i.count; ++k)
    loads ? std::memcpy(&f[i.operands[k]], &elements[2 * k], 4)
          : std::memcpy(&elements[2 * k], &f[i.operands[2 + k]], 4);
  if (!loads)
    gpulspStoreMatrixRows(i.site, row, i.count, i.variant, elements);
}

static void takeRowShape(Decoder &d) {
  d.ignore({"sync", "aligned"});
  d.check(d.take("m8n8") && d.take("b16"));
  d.variant = d.take("trans");
}

void ptx::addMatrixInstructions(InstructionSet &set) {
  set["mma"] = decodeMma;
  set["wmma"] = decodeWmma;
  set["ldmatrix"] = set["stmatrix"] = [](Decoder &d) {
    takeRowShape(d);
    d.takeSpace();
    d.count = 1 << d.require({"x1", "x2", "x4"});
    bool loads = d.mnemonic == "ldmatrix";
    if (loads)
      d.addResults(d.count);
    d.addAddress();
    if (!loads)
      d.addVector(u32, d.count);
    d.execute = loads ? executeRows<true> : executeRows<false>;
  };
  set["movmatrix"] = [](Decoder &d) {
    takeRowShape(d);
    d.addResult();
    d.addSource(u32);
    d.addSite();
    d.execute = [](Frame &f, const Instruction &i) {
      f[i.operands[0]] = runtime::transposeMatrix(i.site, f[i.operands[1]]);
    };
  };
}
