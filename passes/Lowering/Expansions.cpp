//===- Expansions.cpp - Ops that MLIR does not lower ----------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpulsp;

// Each `expand` returns what replaces the op's one result, or null to keep it.

/// No processor multiplies atomically.
static Value expand(ImplicitLocOpBuilder &builder, memref::AtomicRMWOp op) {
  if (op.getKind() != arith::AtomicRMWKind::mulf &&
      op.getKind() != arith::AtomicRMWKind::muli)
    return nullptr;
  auto loop = memref::GenericAtomicRMWOp::create(builder, op.getMemref(),
                                                 op.getIndices());
  builder.setInsertionPointToEnd(loop.getBody());
  memref::AtomicYieldOp::create(
      builder, arith::getReductionOp(op.getKind(), builder, op.getLoc(),
                                     loop.getCurrentValue(), op.getValue()));
  return loop.getResult();
}

static Value expand(ImplicitLocOpBuilder &builder, math::ClampFOp op) {
  return arith::MaximumFOp::create(
      builder, arith::MinimumFOp::create(builder, op.getValue(), op.getMax()),
      op.getMin());
}

/// By squaring, once for each bit of the exponent.
static Value expand(ImplicitLocOpBuilder &builder, math::IPowIOp op) {
  auto type = dyn_cast<IntegerType>(op.getType());
  if (!type)
    return nullptr;
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, type, value);
  };
  Value zero = constant(0), one = constant(1);
  auto loop = scf::ForOp::create(builder, zero, constant(type.getWidth()), one,
                                 ValueRange{one, op.getLhs()});
  builder.setInsertionPointToEnd(loop.getBody());
  Value power = loop.getRegionIterArg(0), square = loop.getRegionIterArg(1);
  Value isSet = arith::TruncIOp::create(
      builder, builder.getI1Type(),
      arith::ShRUIOp::create(builder, op.getRhs(), loop.getInductionVar()));
  scf::YieldOp::create(
      builder,
      ValueRange{arith::SelectOp::create(
                     builder, isSet,
                     arith::MulIOp::create(builder, power, square), power),
                 arith::MulIOp::create(builder, square, square)});

  // A negative power of anything but 1 and -1 rounds to zero.
  builder.setInsertionPointAfter(loop);
  using enum arith::CmpIPredicate;
  Value vanishes = arith::AndIOp::create(
      builder, arith::CmpIOp::create(builder, slt, op.getRhs(), zero),
      arith::CmpIOp::create(builder, ne,
                            math::AbsIOp::create(builder, op.getLhs()), one));
  return arith::SelectOp::create(builder, vanishes, zero, loop.getResult(0));
}

void gpulsp::expandUnloweredOps(Operation *root) {
  root->walk([](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<memref::AtomicRMWOp, math::ClampFOp, math::IPowIOp>(
            [](auto typed) {
              ImplicitLocOpBuilder builder(typed.getLoc(), typed);
              if (Value replacement = expand(builder, typed)) {
                typed.getResult().replaceAllUsesWith(replacement);
                typed.erase();
              }
            });
  });
}

/// Gives each of AMD's scopes the narrowest of NVIDIA's that holds its threads.
static void translateScope(Operation *op) {
  auto written = op->getAttrOfType<StringAttr>("syncscope");
  if (!written)
    return;
  StringRef name = written;
  name.consume_back("-one-as");
  name = llvm::StringSwitch<StringRef>(name)
             .Cases({"wavefront", "workgroup"}, "block")
             .Case("agent", "device")
             .Case("one-as", "")
             .Default(name);
  op->setAttr("syncscope", StringAttr::get(op->getContext(), name));
}

void gpulsp::adaptToDevice(gpu::GPUModuleOp kernels) {
  kernels.walk(translateScope);
  IRRewriter rewriter(kernels.getContext());
  kernels.walk([&](memref::CopyOp copy) {
    rewriter.setInsertionPoint(copy);
    if (isa<MemRefType>(copy.getSource().getType()))
      rewriter.replaceOpWithNewOp<linalg::CopyOp>(copy, copy.getSource(),
                                                  copy.getTarget());
  });
  // LLVM takes a stack slot in NVVM's local space for a generic address.
  replaceTypes(kernels, [&](Type type) -> Type {
    auto buffer = dyn_cast<MemRefType>(type);
    auto space = dyn_cast_if_present<IntegerAttr>(
        buffer ? buffer.getMemorySpace() : Attribute());
    if (!space || space.getInt() != int64_t(NVVM::NVVMMemorySpace::Local))
      return {};
    return MemRefType::Builder(buffer).setMemorySpace(
        rewriter.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Private));
  });
  // printf reads at least an int.
  kernels.walk([&](gpu::PrintfOp print) {
    rewriter.setInsertionPoint(print);
    for (OpOperand &operand : print->getOpOperands()) {
      Value value = operand.get();
      Type type = value.getType(), wide = rewriter.getI32Type();
      if (isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 16)
        operand.set(arith::ExtFOp::create(rewriter, print.getLoc(),
                                          rewriter.getF32Type(), value));
      else if (type.isInteger(1))
        operand.set(
            arith::ExtUIOp::create(rewriter, print.getLoc(), wide, value));
      else if (type.isSignlessInteger() && type.getIntOrFloatBitWidth() < 32)
        operand.set(
            arith::ExtSIOp::create(rewriter, print.getLoc(), wide, value));
    }
  });
}

static constexpr StringLiteral pinName = "llvm.sideeffect";

void gpulsp::pinLoops(Operation *root) {
  root->walk([](scf::WhileOp loop) {
    auto builder = OpBuilder::atBlockBegin(loop.getBeforeBody());
    LLVM::CallIntrinsicOp::create(builder, loop.getLoc(),
                                  builder.getStringAttr(pinName), ValueRange());
  });
}

void gpulsp::unpinLoops(Operation *root) {
  root->walk([](LLVM::CallIntrinsicOp call) {
    if (call.getIntrin() == pinName)
      call.erase();
  });
}

void gpulsp::copyAtomicResults(Operation *root) {
  root->walk([](memref::AtomicYieldOp yield) {
    Value result = yield.getResult();
    if (result.getParentRegion() == yield->getParentRegion())
      return;
    OpBuilder builder(yield);
    // The one copy that is not folded away again.
    yield.getResultMutable().assign(
        LLVM::FreezeOp::create(builder, yield.getLoc(), result));
  });
}

void gpulsp::swapFloatsAsIntegers(Operation *root) {
  root->walk([](LLVM::AtomicCmpXchgOp swap) {
    auto type = dyn_cast<FloatType>(swap.getVal().getType());
    if (!type)
      return;
    ImplicitLocOpBuilder builder(swap.getLoc(), swap);
    Type bits = builder.getIntegerType(type.getWidth());
    for (OpOperand *operand : {&swap.getCmpMutable(), &swap.getValMutable()})
      operand->set(LLVM::BitcastOp::create(builder, bits, operand->get()));
    swap.getResult().setType(LLVM::LLVMStructType::getLiteral(
        builder.getContext(), {bits, builder.getI1Type()}));

    for (Operation *user : swap->getUsers()) {
      Value old = user->getResult(0);
      if (old.getType() != type)
        continue;
      builder.setInsertionPointAfter(user);
      old.setType(bits);
      auto back = LLVM::BitcastOp::create(builder, type, old);
      old.replaceAllUsesExcept(back, back);
    }
  });
}
