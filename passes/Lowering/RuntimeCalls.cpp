//===- RuntimeCalls.cpp - The host's gpu ops as calls ---------------------===//
//
// A token becomes a number, whose meaning is up to the back end. The call for
// an op takes one token for all its dependencies, and returns the op's own. An
// op without a token takes 0, and waits for all earlier work.
//
//===----------------------------------------------------------------------===//

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Lowering/Rewrites.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpulsp;

namespace {
class RuntimeCaller {
public:
  RuntimeCaller(ModuleOp module, const LLVMTypeConverter &converter,
                SiteTable &sites)
      : builder(module.getLoc(), module.getContext()), symbols(module),
        converter(converter), sites(sites),
        pointerType(LLVM::LLVMPointerType::get(module.getContext())) {
    for (auto kernels : module.getOps<gpu::GPUModuleOp>())
      moduleIndices.try_emplace(kernels, moduleIndices.size());
  }

  LogicalResult rewrite(Operation *op);

  std::vector<KernelInfo> kernels;

private:
  Value call(StringRef name, Type result, ValueRange arguments);
  Value getInt(int64_t value, unsigned bits = 64) {
    return arith::ConstantIntOp::create(builder, value, bits);
  }
  Value cast(Value value, Type type) {
    return UnrealizedConversionCastOp::create(builder, type, value)
        .getResult(0);
  }
  Value toLLVM(Value value) {
    return cast(value, converter.convertType(value.getType()));
  }
  /// Stores the values side by side, and returns their address.
  Value spill(ValueRange values);
  Value getElementBytes(Type memref);
  /// The size of an element, the rank, and the address of the descriptor.
  SmallVector<Value> describe(Value memref);

  Value joinDependencies(gpu::AsyncOpInterface op);
  Value allocate(gpu::AllocOp alloc);
  /// These replace `token`, which the op follows, by the op's own.
  LogicalResult launch(gpu::LaunchFuncOp launch, Value &token);
  LogicalResult callFor(Operation *op, Value &token);

  ImplicitLocOpBuilder builder;
  SymbolTable symbols;
  SymbolTableCollection nestedSymbols;
  const LLVMTypeConverter &converter;
  SiteTable &sites;
  Type pointerType;
  /// Of the op being rewritten.
  Value site;
  unsigned numAsserts = 0;
  DenseMap<Operation *, unsigned> moduleIndices, kernelIndices;
};
} // namespace

Value RuntimeCaller::call(StringRef name, Type result, ValueRange arguments) {
  auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
  if (!function) {
    OpBuilder detached(builder.getContext());
    function = LLVM::LLVMFuncOp::create(
        detached, builder.getLoc(), name,
        LLVM::LLVMFunctionType::get(
            result ? result : LLVM::LLVMVoidType::get(builder.getContext()),
            llvm::to_vector(arguments.getTypes())));
    symbols.insert(function);
  }
  return LLVM::CallOp::create(builder, function, arguments).getResult();
}

Value RuntimeCaller::spill(ValueRange values) {
  auto type = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), llvm::to_vector(values.getTypes()));
  Value slot;
  {
    // In the entry block, so that a loop does not grow the stack.
    OpBuilder::InsertionGuard guard(builder);
    Region *region = builder.getBlock()->getParent();
    builder.setInsertionPointToStart(
        &region->getParentOfType<FunctionOpInterface>().front());
    slot = LLVM::AllocaOp::create(builder, pointerType, type, getInt(1));
  }
  for (auto [index, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(
        builder, value,
        LLVM::GEPOp::create(builder, pointerType, type, slot,
                            ArrayRef<LLVM::GEPArg>{0, int32_t(index)}));
  return slot;
}

Value RuntimeCaller::getElementBytes(Type memref) {
  Value second = LLVM::GEPOp::create(
      builder, pointerType, converter.convertType(getElementTypeOrSelf(memref)),
      LLVM::ZeroOp::create(builder, pointerType), ArrayRef<LLVM::GEPArg>{1});
  return LLVM::PtrToIntOp::create(builder, builder.getI64Type(), second);
}

SmallVector<Value> RuntimeCaller::describe(Value memref) {
  Value bytes = getElementBytes(memref.getType());
  if (auto ranked = dyn_cast<MemRefType>(memref.getType()))
    return {bytes, getInt(ranked.getRank()), spill(toLLVM(memref))};
  UnrankedMemRefDescriptor unranked(toLLVM(memref));
  return {bytes, unranked.rank(builder, builder.getLoc()),
          unranked.memRefDescPtr(builder, builder.getLoc())};
}

Value RuntimeCaller::joinDependencies(gpu::AsyncOpInterface op) {
  if (!op || !op.getAsyncToken())
    return getInt(0, 32);
  ValueRange dependencies = op.getAsyncDependencies();
  // On a GPU a join stays on the stream of its first token, so `gpu.wait async`
  // forks by starting from a new one.
  Value token;
  if (dependencies.empty() || isa<gpu::WaitOp>(op))
    token = call("gpulspCreateToken", builder.getI32Type(), {});
  else
    token = dependencies.front();
  for (Value other : dependencies)
    if (other != token)
      token = call("gpulspJoinTokens", token.getType(), {site, token, other});
  return token;
}

Value RuntimeCaller::allocate(gpu::AllocOp alloc) {
  MemRefType type = alloc.getType();
  auto descriptor = MemRefDescriptor::poison(builder, builder.getLoc(),
                                             converter.convertType(type));
  Location location = builder.getLoc();
  ValueRange dynamicSizes = alloc.getDynamicSizes();
  SmallVector<Value> sizes(type.getRank());
  Value count = getInt(1);
  for (unsigned axis = type.getRank(); axis--;) {
    Value size = type.isDynamicDim(axis)
                     ? toLLVM(dynamicSizes[type.getDynamicDimIndex(axis)])
                     : getInt(type.getDimSize(axis));
    sizes[axis] = size;
    descriptor.setSize(builder, location, axis, size);
    descriptor.setStride(builder, location, axis, count);
    count = arith::MulIOp::create(builder, count, size);
  }
  Value data =
      call("gpulspMemAlloc", pointerType,
           {site, getInt(alloc.getHostShared(), 32), getElementBytes(type),
            getInt(sizes.size()), spill(sizes)});
  if (Type wanted = descriptor.getElementPtrType(); wanted != pointerType)
    data = LLVM::AddrSpaceCastOp::create(builder, wanted, data);
  descriptor.setAllocatedPtr(builder, location, data);
  descriptor.setAlignedPtr(builder, location, data);
  descriptor.setConstantOffset(builder, location, 0);
  return cast(descriptor, type);
}

LogicalResult RuntimeCaller::launch(gpu::LaunchFuncOp launch, Value &token) {
  auto kernel = nestedSymbols.lookupSymbolIn<FunctionOpInterface>(
      symbols.getOp(), launch.getKernel());
  if (!kernel || kernel.isExternal())
    return emitError(launch.getLoc(), "cannot find the code of ")
           << launch.getKernel() << " in a gpu.module";
  auto [entry, isNew] = kernelIndices.try_emplace(kernel, kernels.size());
  if (isNew)
    kernels.push_back({.name = kernel.getName().str(),
                       .module = moduleIndices[kernel->getParentOp()],
                       .bounds = getLaunchBounds(kernel)});

  ValueRange operands = launch.getKernelOperands();
  SmallVector<Value> converted =
      llvm::map_to_vector(operands, [&](Value value) { return toLLVM(value); });
  // A kernel that was lowered beforehand may take bare pointers.
  bool takesBarePointers = kernel.getNumArguments() == operands.size();
  SmallVector<Value> parameters = converter.promoteOperands(
      launch.getLoc(), operands, converted, builder, takesBarePointers);
  for (Value &parameter : parameters)
    parameter = repack(builder, parameter, getCarrierType(parameter.getType()));
  if (!llvm::equal(ValueRange(parameters).getTypes(),
                   kernel.getArgumentTypes()))
    return emitError(launch.getLoc(), "the arguments do not match those of ")
           << launch.getKernel();
  for (Value &parameter : parameters)
    parameter = spill(parameter);

  // In the order of `LaunchShape`.
  SmallVector<Value> shape;
  auto add = [&](Value size, int64_t otherwise) {
    if (size && size.getType().isInteger(32))
      size = arith::ExtSIOp::create(builder, builder.getI64Type(), size);
    shape.push_back(size ? toLLVM(size) : getInt(otherwise));
  };
  for (Value size :
       {launch.getGridSizeX(), launch.getGridSizeY(), launch.getGridSizeZ(),
        launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ()})
    add(size, 1);
  std::array<int64_t, 3> own = kernels[entry->second].bounds.cluster;
  add(launch.getClusterSizeX(), std::max<int64_t>(own[0], 1));
  add(launch.getClusterSizeY(), std::max<int64_t>(own[1], 1));
  add(launch.getClusterSizeZ(), std::max<int64_t>(own[2], 1));
  add(launch.getDynamicSharedMemorySize(), 0);
  token = call("gpulspLaunchKernel", token.getType(),
               {site, token, getInt(entry->second, 32), spill(shape),
                spill(parameters)});
  return success();
}

LogicalResult RuntimeCaller::callFor(Operation *op, Value &token) {
  auto callOn = [&](StringRef name, Value memref) {
    SmallVector<Value> arguments = {site};
    llvm::append_range(arguments, describe(memref));
    call(name, {}, arguments);
    return success();
  };
  auto enqueue = [&](StringRef name, Value memref, ValueRange rest = {}) {
    SmallVector<Value> arguments = {site, token};
    llvm::append_range(arguments, describe(memref));
    llvm::append_range(arguments, rest);
    token = call(name, token.getType(), arguments);
    return success();
  };
  auto waitIfSynchronous = [&](gpu::AsyncOpInterface op) {
    if (!op.getAsyncToken())
      for (Value other : op.getAsyncDependencies())
        call("gpulspSynchronize", {}, {site, other});
  };
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](gpu::LaunchFuncOp op) { return launch(op, token); })
      .Case([&](gpu::WaitOp wait) {
        if (!wait.getAsyncToken() && wait.getAsyncDependencies().empty())
          call("gpulspSynchronize", {}, {site, token});
        waitIfSynchronous(wait);
        return success();
      })
      .Case([&](gpu::AllocOp alloc) -> LogicalResult {
        if (!alloc.getType().getLayout().isIdentity())
          return emitError(op->getLoc(),
                           "'gpu.alloc' needs the default layout");
        waitIfSynchronous(alloc);
        alloc.getMemref().replaceAllUsesWith(allocate(alloc));
        return success();
      })
      .Case([&](gpu::DeallocOp dealloc) {
        return enqueue("gpulspMemFree", dealloc.getMemref());
      })
      .Case([&](gpu::MemcpyOp copy) {
        return enqueue("gpulspMemcpy", copy.getDst(),
                       spill(toLLVM(copy.getSrc())));
      })
      .Case([&](gpu::MemsetOp set) {
        return enqueue("gpulspMemset", set.getDst(),
                       spill(toLLVM(set.getValue())));
      })
      .Case([&](gpu::HostRegisterOp) {
        return callOn("gpulspMemHostRegister", op->getOperand(0));
      })
      .Case([&](gpu::HostUnregisterOp) {
        return callOn("gpulspMemHostUnregister", op->getOperand(0));
      })
      .Case([&](gpu::SetDefaultDeviceOp set) {
        call("gpulspSetDefaultDevice", {}, {site, set.getDevIndex()});
        return success();
      })
      .Case([&](cf::AssertOp check) {
        Value message = LLVM::createGlobalString(
            op->getLoc(), builder,
            "gpulsp.message" + std::to_string(numAsserts++),
            check.getMsg().str() + '\0', LLVM::Linkage::Private);
        Value holds = arith::ExtUIOp::create(builder, builder.getI32Type(),
                                             check.getArg());
        call("gpulspAssert", {}, {site, holds, message});
        return success();
      })
      .Default([&](Operation *) -> LogicalResult {
        // All other ops that go on a stream are those on sparse matrices.
        return sites.emitOpError(op->getLoc())
               << "cannot be lowered for the host; "
               << (isa<gpu::AsyncOpInterface>(op)
                       ? "it needs cuSPARSE, which is not linked"
                       : "it belongs in a kernel");
      });
}

LogicalResult RuntimeCaller::rewrite(Operation *op) {
  if (!op->getParentOfType<FunctionOpInterface>())
    return sites.emitOpError(op->getLoc()) << "must stand in a function to run";
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (!converter.convertType(type))
      return sites.emitOpError(op->getLoc())
             << "cannot be lowered with a value of type " << type;

  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  site = getInt(sites.getId(op->getLoc()), 32);
  auto async = dyn_cast<gpu::AsyncOpInterface>(op);
  Value token = joinDependencies(async);
  if (failed(callFor(op, token)))
    return failure();
  if (async && async.getAsyncToken())
    async.getAsyncToken().replaceAllUsesWith(token);
  op->erase();
  return success();
}

LogicalResult gpulsp::callRuntime(ModuleOp module, StepContext &context) {
  LLVMTypeConverter converter(module.getContext());
  configureTypes(converter);
  replaceTypes(module, [](Type type) -> Type {
    if (isa<gpu::AsyncTokenType>(type))
      return IntegerType::get(type.getContext(), 32);
    return {};
  });
  SmallVector<Operation *> ops;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa_and_present<gpu::GPUDialect>(op->getDialect()) &&
        !isa<cf::AssertOp>(op))
      return WalkResult::advance();
    if (!isa<gpu::GPUModuleOp>(op))
      ops.push_back(op);
    return WalkResult::skip();
  });
  RuntimeCaller caller(module, converter, *context.sites);
  for (Operation *op : ops)
    if (failed(caller.rewrite(op)))
      return failure();
  context.kernels = std::move(caller.kernels);
  return success();
}
