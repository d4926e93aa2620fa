//===- Intrinsics.cpp - Handing intrinsics to the simulator ---------------===//

#include "passes/Lowering/simulator/Hooks.h"
#include "passes/Lowering/simulator/WarpCall.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace mlir::gpulsp;
using llvm::CallInst;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Value;

// Each `lower` function returns what replaces the call, or null if the
// simulator lacks it. `name` is what follows the prefix that chose it.

static Value *lowerRegister(HookBuilder &builder, StringRef name) {
  using enum SpecialRegister;
  unsigned axis = 0;
  if (auto [stem, letter] = name.rsplit('.'); letter.size() == 1) {
    axis = StringRef("xyz").find(letter);
    name = axis < 3 ? stem : "";
  }
  auto which = llvm::StringSwitch<std::optional<SpecialRegister>>(name)
                   .Case("tid", ThreadId)
                   .Case("ntid", BlockSize)
                   .Case("ctaid", BlockId)
                   .Case("nctaid", GridSize)
                   .Case("clusterid", ClusterId)
                   .Case("nclusterid", NumClusters)
                   .Case("cluster.ctaid", BlockIdInCluster)
                   .Case("cluster.nctaid", ClusterSize)
                   .Case("laneid", Lane)
                   .Case("warpid", Warp)
                   .Case("warpsize", WarpSize)
                   .Case("lanemask.lt", LaneMaskLess)
                   .Case("dynamic_smem_size", DynamicSharedBytes)
                   .Default(std::nullopt);
  if (!which)
    return nullptr;
  CallInst *read = builder.callHook("gpulspReadRegister", builder.getInt32Ty(),
                                    builder.getInt32(uint32_t(*which) + axis));
  read->setDoesNotAccessMemory();
  read->addFnAttr(llvm::Attribute::WillReturn);
  return read;
}

static Value *lowerBarrier(HookBuilder &builder, CallInst &call,
                           StringRef name) {
  if (!name.ends_with(".all"))
    return nullptr;
  BarrierOp op = name.starts_with("red.and")  ? BarrierOp::All
                 : name.starts_with("red.or") ? BarrierOp::Any
                                              : BarrierOp::Count;
  bool reduces = name.starts_with("red.");
  Value *predicate = reduces ? call.getArgOperand(1) : builder.getFalse();
  Value *result =
      builder.callHook("gpulspBarrier", builder.getInt32Ty(),
                       {builder.getSite(), builder.getInt32(uint32_t(op)),
                        builder.CreateZExt(predicate, builder.getInt32Ty())});
  return reduces ? builder.CreateTrunc(result, call.getType()) : result;
}

static Value *lowerAsyncCopy(HookBuilder &builder, CallInst &call,
                             StringRef name) {
  auto commit = [&] {
    return builder.callHook("gpulspCommitCopies", nullptr, {});
  };
  auto wait = [&](Value *numGroupsLeft) {
    return builder.callHook("gpulspWaitForCopies", nullptr, numGroupsLeft);
  };
  if (name == "commit.group")
    return commit();
  if (name == "wait.group")
    return wait(call.getArgOperand(0));
  if (name == "wait.all") {
    commit();
    return wait(builder.getInt32(0));
  }
  uint32_t bytes;
  bool isPartial = name.consume_back(".s");
  if (name.split(".shared.global.").second.getAsInteger(10, bytes))
    return nullptr;
  return builder.callHook(
      "gpulspCopyAsync", nullptr,
      {builder.getSite(), call.getArgOperand(0), call.getArgOperand(1),
       builder.getInt32(bytes),
       isPartial ? call.getArgOperand(2) : builder.getInt32(bytes)});
}

static Value *lowerIntrinsic(HookBuilder &builder, CallInst &call,
                             StringRef name) {
  if (name.consume_front("read.ptx.sreg."))
    return lowerRegister(builder, name);
  if (name.consume_front("barrier.cta."))
    return name.starts_with("arrive") ? nullptr
                                      : lowerBarrier(builder, call, name);
  if (name.starts_with("wmma.") || name.starts_with("mma.") ||
      name.starts_with("ldmatrix.") || name.starts_with("stmatrix."))
    return lowerMatrixOp(builder, call, name);
  if (name.consume_front("cp.async."))
    return lowerAsyncCopy(builder, call, name);
  if (name == "activemask")
    return builder.callHook("gpulspActiveMask", call.getType(),
                            builder.getSite());
  if (name == "exit")
    return builder.callHook("gpulspExit", nullptr, {});
  if (name == "nanosleep")
    return builder.getTrue();
  if (name.starts_with("rcp.approx."))
    return builder.CreateFDiv(llvm::ConstantFP::get(call.getType(), 1),
                              call.getArgOperand(0));
  if (std::optional<WarpCall> warpCall = WarpCall::match(call))
    return warpCall->lower(builder, builder.getInt32(0), builder.getInt32(0))
        .value;
  return nullptr;
}

/// Nothing if `call` can stay as it is.
static std::optional<Value *> lowerCall(HookBuilder &builder, CallInst &call) {
  if (call.isInlineAsm())
    return nullptr;
  llvm::Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration())
    return std::nullopt;
  StringRef name = callee->getName();
  if (name.consume_front("llvm.nvvm."))
    return lowerIntrinsic(builder, call, name);

  SmallVector<Value *> arguments(call.args());
  if (name == "vprintf")
    return builder.callHook("gpulspPrintf", call.getType(), arguments);
  StringRef hook = llvm::StringSwitch<StringRef>(name)
                       .Case("__assertfail", "gpulspFailAssertion")
                       .Case("llvm.trap", "gpulspTrap")
                       .Case("malloc", "gpulspAllocate")
                       .Case("free", "gpulspFree")
                       .Default("");
  if (hook.empty())
    return std::nullopt;
  arguments.insert(arguments.begin(), builder.getSite());
  return builder.callHook(hook, call.getType(), arguments);
}

mlir::LogicalResult mlir::gpulsp::hookIntrinsics(HookBuilder &builder) {
  SmallVector<CallInst *> calls;
  for (llvm::Instruction &instruction : llvm::instructions(builder.function))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      calls.push_back(call);

  llvm::SetVector<Location> refused;
  for (CallInst *call : calls) {
    builder.moveTo(*call);
    std::optional<llvm::Value *> replacement = lowerCall(builder, *call);
    if (!replacement)
      continue;
    if (!*replacement) {
      refused.insert(builder.sites.getLocation(*call));
      continue;
    }
    if (!call->getType()->isVoidTy())
      call->replaceAllUsesWith(*replacement);
    call->eraseFromParent();
  }
  for (Location location : refused)
    builder.sites.emitOpError(location)
        << "is not supported by the simulator; it needs a GPU";
  return success(refused.empty());
}
