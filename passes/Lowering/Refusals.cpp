//===- Refusals.cpp - Saying what cannot be lowered -----------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

LogicalResult gpulsp::checkDialects(ModuleOp module) {
  WalkResult unknown = module.walk([](Operation *op) -> WalkResult {
    if (op->isRegistered())
      return success();
    return emitError(op->getLoc())
           << "'" << op->getName() << "' is of an unknown dialect, and cannot "
           << "be lowered";
  });
  return failure(unknown.wasInterrupted());
}

/// A float of more than 64 bits that `op` computes with, or null.
static Type findWideFloat(Operation *op) {
  if (!llvm::is_contained({"arith", "math"},
                          op->getName().getDialectNamespace()) ||
      isa<arith::ConstantOp, arith::BitcastOp, arith::SelectOp>(op))
    return {};
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (isa<Float80Type, Float128Type>(getElementTypeOrSelf(type)))
      return getElementTypeOrSelf(type);
  return {};
}

/// A float of fewer than 16 bits that `op` computes with atomically, or null.
static Type findSmallAtomicFloat(Operation *op) {
  auto update = dyn_cast<memref::AtomicRMWOp>(op);
  if (!update || update.getKind() == arith::AtomicRMWKind::assign)
    return {};
  auto type = dyn_cast<FloatType>(update.getType());
  return type && type.getWidth() < 16 ? type : Type();
}

LogicalResult gpulsp::checkDeviceOps(gpu::GPUModuleOp kernels) {
  bool isValid = true;
  kernels.walk([&](Operation *op) {
    if (isa<vector::PrintOp>(op))
      emitError(op->getLoc(), "'vector.print' runs only on the host; use "
                              "gpu.printf on the device");
    else if (isa<gpu::LaunchFuncOp>(op))
      emitError(op->getLoc(), "a launch from the device cannot be lowered");
    else if (Type wide = findWideFloat(op))
      emitError(op->getLoc(), "'")
          << op->getName()
          << "' cannot be lowered; a GPU does not compute with " << wide;
    else if (Type small = findSmallAtomicFloat(op))
      emitError(op->getLoc(), "'")
          << op->getName() << "' cannot be lowered; a GPU has no atomic "
          << "arithmetic on " << small;
    else
      return;
    isValid = false;
  });
  return success(isValid);
}

/// The integer of over 64 bits that `op` converts to or from a float, or null.
static Type findWideConversion(Operation *op) {
  if (!isa<LLVM::FPToSIOp, LLVM::FPToUIOp, LLVM::SIToFPOp, LLVM::UIToFPOp>(op))
    return {};
  for (Value side : {op->getOperand(0), Value(op->getResult(0))})
    if (auto type = dyn_cast<IntegerType>(getElementTypeOrSelf(side));
        type && type.getWidth() > 64)
      return type;
  return {};
}

LogicalResult gpulsp::checkPtxOps(gpu::GPUModuleOp kernels, SiteTable &sites) {
  bool isValid = true;
  kernels.walk([&](Operation *op) {
    auto refuse = [&] {
      isValid = false;
      return sites.emitOpError(op->getLoc())
             << "cannot be lowered for an NVIDIA GPU; it ";
    };
    auto scope = op->getAttrOfType<StringAttr>("syncscope");
    if (scope &&
        !llvm::is_contained({"", "singlethread", "block", "cluster", "device"},
                            scope.strref()))
      refuse() << "has no syncscope " << scope
               << R"(, only "singlethread", "block", "cluster" and "device")";
    else if (Type wide = findWideConversion(op))
      refuse() << "converts floats only with integers of up to 64 bits, not "
               << wide;
  });
  return success(isValid);
}

LogicalResult gpulsp::checkHostOps(ModuleOp module) {
  for (auto binary : module.getOps<gpu::BinaryOp>())
    return emitError(binary.getLoc(), "a 'gpu.binary' cannot be run; use the "
                                      "IR from before gpu-module-to-binary");
  for (auto function : module.getOps<FunctionOpInterface>())
    if (StringRef name = function.getName();
        function.isExternal() && name.starts_with("mgpu") &&
        name != "mgpuTensorMapEncodeTiledMemref")
      return emitError(function.getLoc(), "@")
             << name << " is in MLIR's GPU runtime library, which is not "
             << "linked; use gpu ops, or the IR from before gpu-to-llvm";
  return success();
}

/// Why `op` is still there after the conversions.
static void addCause(InFlightDiagnostic &error, Operation *op) {
  llvm::SmallSetVector<Type, 4> types;
  types.insert_range(op->getOperandTypes());
  types.insert_range(op->getResultTypes());
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    types.insert_range(function.getArgumentTypes());
    types.insert_range(function.getResultTypes());
  }
  if (llvm::any_of(types, llvm::IsaPred<TensorType>)) {
    error << "bufferize its tensors first";
    return;
  }

  LLVMTypeConverter converter(op->getContext());
  configureTypes(converter);
  for (Type type : types) {
    auto memref = dyn_cast<MemRefType>(type);
    if (memref && !memref.isStrided())
      error << "the layout of " << type << " has no strides";
    else if (memref && failed(converter.getMemRefAddressSpace(memref)))
      error << "it has no memory space " << memref.getMemorySpace();
    else if (type.getDialect().getNamespace() != "nvgpu" &&
             !converter.convertType(type))
      error << "LLVM has no type for " << type;
    else
      continue;
    return;
  }

  StringRef dialect = op->getName().getDialectNamespace();
  if (!llvm::is_contained({"affine", "arith", "builtin", "cf", "complex",
                           "func", "gpu", "index", "linalg", "math", "memref",
                           "nvgpu", "scf", "vector"},
                          dialect)) {
    error << "there is no lowering for the '" << dialect << "' dialect";
    return;
  }
  error << "MLIR has no lowering of '" << op->getName() << "'";
  if (!types.empty())
    error << " with " << types.getArrayRef();
}

void gpulsp::reportUnlowered(Operation *op, SiteTable &sites) {
  InFlightDiagnostic error = sites.emitOpError(op->getLoc());
  error << "cannot be lowered for "
        << (op->getParentOfType<gpu::GPUModuleOp>() ? "an NVIDIA GPU; "
                                                    : "the host; ");
  addCause(error, op);
}

LogicalResult gpulsp::checkLowered(Operation *root, StepContext &context) {
  SmallVector<Operation *> causes, casts;
  // The results of ops that are left, whose users are not to blame.
  DenseSet<Value> spoilt;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == root ||
        isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect>(op->getDialect()))
      return WalkResult::advance();
    if (isa<UnrealizedConversionCastOp>(op)) {
      casts.push_back(op);
    } else if (!isa<gpu::GPUModuleOp>(op)) {
      if (llvm::none_of(op->getOperands(),
                        [&](Value value) { return spoilt.contains(value); }))
        causes.push_back(op);
      spoilt.insert_range(op->getResults());
    }
    return WalkResult::skip();
  });
  // As a rule, a cast only tells of a neighbour that was not lowered.
  if (causes.empty() && !casts.empty())
    causes.push_back(casts.front());
  for (Operation *op : causes)
    reportUnlowered(op, *context.sites);
  return success(causes.empty());
}
