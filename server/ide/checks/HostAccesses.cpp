//===- HostAccesses.cpp - What the host must not touch, or not yet --------===//
//
//   %d = gpu.alloc () : memref<4xf32>
//   %x = memref.load %d[%i] : memref<4xf32>
//        ^~~~~~~~~~~ device-memory
//
//   %t = gpu.memcpy async [%s] %h, %d : memref<4xf32>, memref<4xf32>
//   %y = memref.load %h[%i] : memref<4xf32>
//        ^~~~~~~~~~~ data-race
//
//   memref.dealloc %h : memref<4xf32>
//   %z = memref.load %h[%i] : memref<4xf32>
//        ^~~~~~~~~~~ out-of-bounds
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "server/ide/checks/Checks.h"
#include "server/ide/checks/DeviceCode.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Whether `op` is in a loop that is, or is about to be, mapped to a GPU.
static bool isInParallelLoop(Operation *op) {
  return op->getParentOfType<scf::ForallOp>() ||
         op->getParentOfType<scf::ParallelOp>();
}

/// The op that makes the data of `view`, here or in a function that returns it.
static Operation *findMaker(Value view, BufferFlow &flow) {
  Value buffer = flow.findBuffer(view);
  for (unsigned calls = 0; calls < maxCallDepth; ++calls)
    if (Value returned = flow.findReturned(buffer))
      buffer = returned;
  return buffer.getDefiningOp();
}

/// An op by which `call` touches the data of `input` on the host, under no
/// condition.
static Operation *findTouchInCallee(CheckContext &context, Operation *call,
                                    Value input) {
  BufferFlow &flow = context.hostMemory.getFlow();
  FunctionOpInterface callee = flow.findCallee(call);
  if (!callee || callee.isExternal() || holdsDeviceCode(callee))
    return nullptr;
  Value argument = callee.getArgument(llvm::find(call->getOperands(), input) -
                                      call->operand_begin());
  // The empty entry ends recursion.
  if (auto [known, isNew] = context.touchesOfArguments.try_emplace(argument);
      !isNew)
    return known->second;
  for (Value view : flow.collectViews(argument))
    for (Operation *user : view.getUsers()) {
      Operation *outer = user;
      while (isa<LoopLikeOpInterface>(outer->getParentOp()))
        outer = outer->getParentOp();
      if (outer->getBlock() != &callee.front() || isInParallelLoop(user))
        continue;
      Operation *toucher = findOwnTouches(user).empty() ? nullptr : user;
      if (!toucher && isa<CallOpInterface>(user))
        toucher = findTouchInCallee(context, user, view);
      if (toucher)
        return context.touchesOfArguments[argument] = toucher;
    }
  return nullptr;
}

static void addRelated(CheckContext &context, Finding &finding, Operation *op,
                       std::string message) {
  finding.related.push_back(
      {context.unit.getText(op).name, std::move(message)});
}

static bool reportFreed(CheckContext &context, Operation *user, Value memref) {
  Operation *dealloc = context.hostOrder.findEarlierFree(memref, user);
  if (!dealloc)
    return false;
  TextRange place = context.unit.getText(user).name;
  if (isa<gpu::LaunchOp, gpu::LaunchFuncOp>(user)) {
    if (!context.hostMemory.findLaunch(memref, user))
      return false;
    place = context.findUse(user, memref);
  }
  bool frees = isa<memref::DeallocOp, gpu::DeallocOp>(user);
  context.findings.push_back(
      {Severity::Warning, codes::outOfBounds, place,
       context.unit.spell(memref) + (frees ? " is freed again" : " is used") +
           " after " + dealloc->getName().getStringRef().str() +
           " has freed it"});
  addRelated(context, context.findings.back(), dealloc, "it is freed here");
  return true;
}

static bool reportDeviceMemory(CheckContext &context, Operation *user,
                               Value memref, Operation *toucher) {
  Operation *maker = findMaker(memref, context.hostMemory.getFlow());
  auto alloc = dyn_cast_if_present<gpu::AllocOp>(maker);
  std::string message;
  if (isa<gpu::DeallocOp>(toucher)) {
    if (isa_and_present<memref::AllocOp>(maker))
      message = " is from memref.alloc; free it with memref.dealloc";
  } else if (alloc && isa<memref::DeallocOp>(toucher)) {
    message = " is from gpu.alloc; free it with gpu.dealloc";
  } else if (alloc && !alloc.getHostShared()) {
    message = std::string(" is from a plain gpu.alloc, so only the device can "
                          "use it, but this ") +
              (toucher == user ? "op" : "call") +
              " does on the host; copy it with gpu.memcpy, or allocate it "
              "host_shared";
  }
  if (message.empty())
    return false;
  context.report(Severity::Warning, codes::deviceMemory, user,
                 context.unit.spell(memref) + message);
  return true;
}

static bool reportPending(CheckContext &context, Operation *user,
                          const Touch &touch) {
  Operation *pending = context.hostOrder.findPending(touch, user);
  if (!pending)
    return false;
  constexpr const char *verbs[] = {"reads ", "writes ", "frees "};
  Value token = cast<gpu::AsyncOpInterface>(pending).getAsyncToken();
  Finding &finding = context.report(
      Severity::Warning, codes::dataRace, user,
      "the host " +
          (verbs[int(touch.kind)] + context.unit.spell(touch.memref)) +
          " while a " + pending->getName().getStringRef().str() +
          " may still use it; first wait for " + context.unit.spell(token));
  addRelated(context, finding, pending, "the other op");
  return true;
}

void gpulsp::checkHostAccesses(CheckContext &context, const Subject &subject) {
  Operation *op = subject.op;
  auto isMemRef = [](Value value) {
    return isa<BaseMemRefType>(value.getType());
  };
  if (llvm::none_of(subject.inputs, isMemRef))
    return;
  if (SmallVector<Touch, 1> touches = findOwnTouches(op); !touches.empty()) {
    for (const Touch &touch : touches)
      if (reportFreed(context, op, touch.memref) ||
          (!isInParallelLoop(op) &&
           (reportDeviceMemory(context, op, touch.memref, op) ||
            reportPending(context, op, touch))))
        return;
    return;
  }

  bool isCall = isa<CallOpInterface>(op);
  if (!isCall && !subject.isLaunch() &&
      !isa<gpu::MemcpyOp, gpu::MemsetOp, gpu::DeallocOp, gpu::HostRegisterOp>(
          op))
    return;
  for (Value input : llvm::make_filter_range(subject.inputs, isMemRef)) {
    Operation *toucher = isCall ? findTouchInCallee(context, op, input)
                         : isa<gpu::DeallocOp>(op) ? op
                                                   : nullptr;
    if ((toucher || !isCall) && reportFreed(context, op, input))
      return;
    if (toucher && !isInParallelLoop(op) &&
        reportDeviceMemory(context, op, input, toucher))
      return;
  }
}
