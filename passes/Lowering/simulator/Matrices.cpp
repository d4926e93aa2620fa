//===- Matrices.cpp - Handing tensor cores to the simulator ---------------===//

#include "passes/Lowering/simulator/Hooks.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace mlir::gpulsp;
using llvm::ArrayRef;
using llvm::CallInst;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Value;

namespace {
/// The sizes of a multiplication.
struct MatrixShape {
  static std::optional<MatrixShape> parse(StringRef name, bool isWmma) {
    MatrixShape shape = {.isWmma = isWmma};
    SmallVector<StringRef> sizes;
    if (!llvm::Regex("^m([0-9]+)n([0-9]+)k([0-9]+)$").match(name, &sizes))
      return std::nullopt;
    sizes[1].getAsInteger(10, shape.m);
    sizes[2].getAsInteger(10, shape.n);
    sizes[3].getAsInteger(10, shape.k);
    return shape;
  }

  /// `which` is the operand's letter, and `type` that of its elements.
  std::optional<Fragment> getFragment(char which, StringRef type) const {
    auto element = llvm::StringSwitch<NumberType>(type)
                       .Case("f16", {NumberType::Float, 16})
                       .Case("bf16", {NumberType::BFloat, 16})
                       .Case("tf32", {NumberType::TensorFloat, 32})
                       .Case("f32", {NumberType::Float, 32})
                       .Case("f64", {NumberType::Float, 64})
                       .Default({});
    // Factors of these types are summed in f32.
    if ((which == 'c' || which == 'd') && element.kind > NumberType::Float)
      element = {NumberType::Float, 32};
    // This shape of `mma.sync` is four separate multiplications.
    if (!element.bits || (!isWmma && m == 8 && type == "f16"))
      return std::nullopt;
    Fragment::Layout layout = isWmma         ? Fragment::Wmma
                              : which == 'a' ? Fragment::MmaA
                              : which == 'b' ? Fragment::MmaB
                                             : Fragment::MmaC;
    uint32_t rows = which == 'b' ? k : m, columns = which == 'a' ? k : n;
    bool isRepeated = isWmma && type == "f16" && (which == 'a' || which == 'b');
    return Fragment{layout, rows, columns, element,
                    isRepeated ? 16 : rows * columns / 32};
  }

  bool isWmma;
  uint32_t m, n, k;
};
} // namespace

static Value *spill(HookBuilder &builder, ArrayRef<Value *> values) {
  auto *type = llvm::StructType::get(
      builder.getContext(),
      llvm::map_to_vector(values, [](Value *v) { return v->getType(); }));
  Value *slot = builder.createTemporary(type);
  for (auto [index, value] : llvm::enumerate(values))
    builder.CreateStore(value, builder.CreateStructGEP(type, slot, index));
  return slot;
}

static Value *spill(HookBuilder &builder, ArrayRef<Fragment> fragments) {
  SmallVector<Value *> fields;
  for (auto [layout, rows, columns, element, perLane] : fragments)
    for (uint32_t field : {uint32_t(layout), rows, columns,
                           uint32_t(element.kind), element.bits, perLane})
      fields.push_back(builder.getInt32(field));
  return spill(builder, fields);
}

/// Calls a hook whose last parameter is where it leaves the result of `call`.
static Value *callForResult(HookBuilder &builder, CallInst &call,
                            StringRef hook, SmallVector<Value *> arguments) {
  arguments.push_back(builder.createTemporary(call.getType()));
  builder.callHook(hook, nullptr, arguments);
  return builder.CreateLoad(call.getType(), arguments.back());
}

/// With f16 factors, `types` are those of the result and of C. Otherwise there
/// is one, that of the factors.
static Value *lowerMultiplication(HookBuilder &builder, CallInst &call,
                                  MatrixShape shape,
                                  ArrayRef<StringRef> types) {
  if (types.empty() || types.size() > 2)
    return nullptr;
  StringRef factor = types.size() == 2 ? "f16" : types.front();
  SmallVector<Fragment> fragments;
  for (auto [which, type] : {std::pair('a', factor),
                             {'b', factor},
                             {'c', types.back()},
                             {'d', types.front()}}) {
    std::optional<Fragment> fragment = shape.getFragment(which, type);
    if (!fragment)
      return nullptr;
    fragments.push_back(*fragment);
  }
  return callForResult(builder, call, "gpulspMultiplyMatrices",
                       {builder.getSite(), spill(builder, fragments),
                        spill(builder, SmallVector<Value *>(call.args()))});
}

/// `parts` are like `load a row stride f16`.
static Value *lowerTransfer(HookBuilder &builder, CallInst &call,
                            MatrixShape shape, ArrayRef<StringRef> parts) {
  if (parts.size() < 5 || parts[3] != "stride")
    return nullptr;
  std::optional<Fragment> fragment = shape.getFragment(parts[1][0], parts[4]);
  if (!fragment)
    return nullptr;
  SmallVector<Value *> operands(call.args());
  SmallVector<Value *> arguments = {builder.getSite(),
                                    spill(builder, *fragment),
                                    operands.front(),
                                    operands.back(),
                                    builder.getInt32(parts[2] == "col"),
                                    builder.getSubscript(call)};
  if (parts[0] == "load")
    return callForResult(builder, call, "gpulspLoadMatrix", arguments);
  arguments.push_back(
      spill(builder, ArrayRef(operands).drop_front().drop_back()));
  return builder.callHook("gpulspStoreMatrix", nullptr, arguments);
}

/// `ldmatrix` or `stmatrix`, whose name ends in a `form` like `4.trans.b16`.
static Value *lowerRows(HookBuilder &builder, CallInst &call, StringRef form,
                        bool loads) {
  SmallVector<Value *> operands(call.args());
  SmallVector<Value *> arguments = {builder.getSite(), operands.front(),
                                    builder.getInt32(form.front() - '0'),
                                    builder.getInt32(form.contains(".trans."))};
  if (loads)
    return callForResult(builder, call, "gpulspLoadMatrixRows", arguments);
  arguments.push_back(spill(builder, ArrayRef(operands).drop_front()));
  return builder.callHook("gpulspStoreMatrixRows", nullptr, arguments);
}

Value *mlir::gpulsp::lowerMatrixOp(HookBuilder &builder, CallInst &call,
                                   StringRef name) {
  if (name.consume_front("ldmatrix.sync.aligned.m8n8.x"))
    return lowerRows(builder, call, name, /*loads=*/true);
  if (name.consume_front("stmatrix.sync.aligned.m8n8.x"))
    return lowerRows(builder, call, name, /*loads=*/false);

  // wmma.m16n16k16.load.a.row.stride.f16, wmma.m16n16k16.mma.row.col.f32.f32,
  // mma.m16n8k8.row.col.tf32
  SmallVector<StringRef> words;
  name.split(words, '.');
  std::optional<MatrixShape> shape =
      MatrixShape::parse(words[1], words[0] == "wmma");
  if (!shape)
    return nullptr;
  ArrayRef<StringRef> parts = ArrayRef(words).drop_front(2);
  if (shape->isWmma && parts.front() != "mma")
    return lowerTransfer(builder, call, *shape, parts);
  return lowerMultiplication(builder, call, *shape,
                             parts.drop_front(shape->isWmma ? 3 : 2));
}
