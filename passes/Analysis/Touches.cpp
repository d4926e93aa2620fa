//===- Touches.cpp - Which elements of a memref an op uses ----------------===//

#include "passes/Analysis/Touches.h"
#include "mlir/Dialect/Affine/IR/AffineMemoryOpInterfaces.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Analysis/BufferFlow.h"
#include "passes/Analysis/Calls.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Unreachable code can cast in a circle.
static constexpr unsigned maxViews = 64;

Value gpulsp::findViewed(Value view) {
  for (unsigned i = 0; i < maxViews; ++i) {
    Operation *op = view.getDefiningOp();
    Value source = op && view == op->getResult(0) ? getViewSource(op) : Value();
    if (!source)
      break;
    view = source;
  }
  return view;
}

Value gpulsp::dropCasts(Value memref) {
  for (unsigned i = 0; i < maxViews; ++i)
    if (auto cast = memref.getDefiningOp<memref::CastOp>())
      memref = cast.getSource();
    else
      break;
  return memref;
}

bool Touch::conflictsWith(const Touch &other) const {
  if (kind == Kind::Read && other.kind == Kind::Read)
    return false;
  auto covers = [](const Touch &whole, const Touch &part) {
    return whole.extent == Extent::All &&
           (whole.memref == part.memref ||
            whole.memref == findViewed(part.memref));
  };
  if (covers(*this, other) || covers(other, *this))
    return true;
  return memref == other.memref && extent == Extent::Indices &&
         other.extent == Extent::Indices &&
         llvm::all_of_zip(indices, other.indices, [](IndexRun a, IndexRun b) {
           return a.first <= b.last && b.first <= a.last;
         });
}

/// Those with which `op` indexes `memref`, if they are plain values.
static std::optional<ValueRange> getPlainIndices(Operation *op, Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type)
    return std::nullopt;
  if (isa<affine::AffineReadOpInterface, affine::AffineWriteOpInterface>(op)) {
    auto map = op->getAttrOfType<AffineMapAttr>("map");
    if (!map || !map.getValue().isIdentity())
      return std::nullopt;
  } else if (!isa<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
                  memref::GenericAtomicRMWOp, vector::LoadOp, vector::StoreOp,
                  vector::TransferReadOp, vector::TransferWriteOp>(op)) {
    return std::nullopt;
  }
  ValueRange operands = op->getOperands();
  return operands.slice(llvm::find(operands, memref) - operands.begin() + 1,
                        type.getRank());
}

static Touch describeTouch(Operation *op, Value memref, Touch::Kind kind,
                           const FirstIndices &known) {
  using enum Touch::Extent;
  Touch touch = {dropCasts(memref), kind, Unknown};
  if (kind == Touch::Kind::Free || isa<memref::CopyOp>(op) ||
      op->getName().getDialectNamespace() == "linalg")
    touch.extent = All;
  else if (std::optional<ValueRange> indices = getPlainIndices(op, memref))
    if (auto runs = known.find(op, *indices)) {
      touch.extent = Indices;
      touch.indices = std::move(*runs);
    }
  return touch;
}

static SmallVector<Touch, 1> findTouches(Operation *op,
                                         const FirstIndices &known) {
  SmallVector<Touch, 1> touches;
  auto effects = dyn_cast<MemoryEffectOpInterface>(op);
  if (!effects || isa<memref::PrefetchOp>(op) ||
      !llvm::is_contained({"affine", "linalg", "memref", "vector"},
                          op->getName().getDialectNamespace()))
    return touches;
  SmallVector<MemoryEffects::EffectInstance, 2> all;
  effects.getEffects(all);
  for (const MemoryEffects::EffectInstance &effect : all) {
    Value memref = effect.getValue();
    if (!memref || !isa<BaseMemRefType>(memref.getType()) ||
        isa<MemoryEffects::Allocate>(effect.getEffect()) ||
        memref.getDefiningOp() == op)
      continue;
    using enum Touch::Kind;
    Touch::Kind kind = isa<MemoryEffects::Free>(effect.getEffect())    ? Free
                       : isa<MemoryEffects::Write>(effect.getEffect()) ? Write
                                                                       : Read;
    touches.push_back(describeTouch(op, memref, kind, known));
  }
  return touches;
}

SmallVector<Touch, 1> gpulsp::findOwnTouches(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return findTouches(op, FirstIndices());
  auto name = dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee());
  if (name && name.getLeafReference().strref().starts_with("printMemref") &&
      op->getNumOperands() == 1 &&
      isa<BaseMemRefType>(op->getOperand(0).getType()))
    return {
        {dropCasts(op->getOperand(0)), Touch::Kind::Read, Touch::Extent::All}};
  return {};
}

/// `kernel` is `launch` itself, or the function that it names.
static SmallVector<Touch> findKernelTouches(Operation *launch,
                                            Operation *kernel) {
  FirstIndices known(launch, kernel);
  SmallVector<Touch> touches;
  kernel->walk([&](Operation *op) {
    for (Touch &touch : findTouches(op, known)) {
      for (unsigned i = 0; i < maxViews; ++i) {
        Operation *view = touch.memref.getDefiningOp();
        if (!view || !kernel->isAncestor(view) || !getViewSource(view))
          break;
        touch = {getViewSource(view), touch.kind, Touch::Extent::Unknown};
      }
      if (Value outer = known.findOnHost(touch.memref)) {
        touch.memref = dropCasts(outer);
        touches.push_back(std::move(touch));
      }
    }
  });
  return touches;
}

SmallVector<Touch> gpulsp::findDeviceTouches(Operation *op,
                                             SymbolIndex &symbols) {
  using enum Touch::Kind;
  auto whole = [](Value memref, Touch::Kind kind) {
    return Touch{dropCasts(memref), kind, Touch::Extent::All};
  };
  if (auto copy = dyn_cast<gpu::MemcpyOp>(op))
    return {whole(copy.getSrc(), Read), whole(copy.getDst(), Write)};
  if (auto set = dyn_cast<gpu::MemsetOp>(op))
    return {whole(set.getDst(), Write)};
  if (auto dealloc = dyn_cast<gpu::DeallocOp>(op))
    return {whole(dealloc.getMemref(), Free)};
  if (isa<gpu::LaunchOp>(op))
    return findKernelTouches(op, op);
  if (isa<gpu::LaunchFuncOp>(op))
    if (auto kernel =
            dyn_cast_or_null<gpu::GPUFuncOp>(resolveCall(op, symbols)))
      return findKernelTouches(op, kernel);
  return {};
}

size_t gpulsp::hashPendingTouches(Operation *launch) {
  if (!launch->getNumResults())
    return 0;
  llvm::hash_code hash = 0;
  for (const Touch &touch : findKernelTouches(launch, launch)) {
    hash = llvm::hash_combine(hash, touch.memref, touch.kind, touch.extent);
    for (IndexRun run : touch.indices)
      hash = llvm::hash_combine(hash, run.first, run.last);
  }
  return hash;
}
