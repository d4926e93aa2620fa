//===- BufferFlow.cpp - Where a memref comes from and goes ----------------===//

#include "passes/Analysis/BufferFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Analysis/Calls.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpulsp;

Value gpulsp::getViewSource(Operation *op) {
  if (!op->getNumResults() || !isa<BaseMemRefType>(op->getResult(0).getType()))
    return {};
  if (auto view = dyn_cast<ViewLikeOpInterface>(op))
    return view.getViewSource();
  if (isa<memref::TransposeOp, memref::ExtractStridedMetadataOp>(op))
    return op->getOperand(0);
  return {};
}

bool gpulsp::isReturn(Operation *op) {
  return op->hasTrait<OpTrait::ReturnLike>() &&
         isa<FunctionOpInterface>(op->getParentOp());
}

FunctionOpInterface BufferFlow::findCallee(Operation *call) {
  auto callee =
      dyn_cast_or_null<FunctionOpInterface>(resolveCall(call, symbols));
  return callee && callee.getNumArguments() == call->getNumOperands() ? callee
                                                                      : nullptr;
}

Value BufferFlow::findReturned(FunctionOpInterface function, unsigned number) {
  // The empty entry ends recursion.
  auto [known, isNew] = returned.try_emplace({function, number});
  if (!isNew || depth > maxCallDepth)
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Value only;
  for (Block &block : function.getFunctionBody()) {
    Operation *last = &block.back();
    if (!block.hasNoSuccessors())
      continue;
    if (!isReturn(last) || number >= last->getNumOperands())
      return {};
    Value buffer = findBuffer(last->getOperand(number));
    auto isAlike = [&](Value result) { return findBuffer(result) == buffer; };
    if ((only && only != buffer) ||
        llvm::count_if(last->getOperands(), isAlike) > 1)
      return {};
    only = buffer;
  }
  return returned[{function, number}] = only;
}

Value BufferFlow::findReturned(Value result) {
  auto call = result.getDefiningOp<CallOpInterface>();
  FunctionOpInterface callee = call && isa<BaseMemRefType>(result.getType())
                                   ? findCallee(call)
                                   : nullptr;
  return callee ? findReturned(callee, cast<OpResult>(result).getResultNumber())
                : Value();
}

SmallVector<Value> BufferFlow::findAlternatives(Value result) {
  Operation *owner = result.getDefiningOp();
  if (!owner || !isa<BaseMemRefType>(result.getType()) || findReturned(result))
    return {};
  if (owner->getName().getStringRef() != "scf.if")
    owner = isa<CallOpInterface>(owner) ? findCallee(owner) : nullptr;
  if (!owner)
    return {};
  unsigned number = cast<OpResult>(result).getResultNumber();
  SmallVector<Value> buffers;
  for (Region &region : owner->getRegions()) {
    for (Block &block : region) {
      if (!block.hasNoSuccessors())
        continue;
      if (number >= block.back().getNumOperands())
        return {};
      Operation *maker =
          findBuffer(block.back().getOperand(number)).getDefiningOp();
      if (!isa_and_nonnull<memref::AllocOp>(maker) || !owner->isAncestor(maker))
        return {};
      buffers.push_back(maker->getResult(0));
    }
  }
  return buffers;
}

Value BufferFlow::getSource(Value view) {
  Operation *op = view.getDefiningOp();
  if (!op)
    return {};
  if (Value source = view == op->getResult(0) ? getViewSource(op) : Value())
    return source;
  auto argument = dyn_cast_or_null<BlockArgument>(findReturned(view));
  return argument && argument.getOwner()->isEntryBlock()
             ? op->getOperand(argument.getArgNumber())
             : Value();
}

Value BufferFlow::findBuffer(Value view) {
  // Unreachable code can cast in a circle.
  unsigned budget = 64;
  for (Value source; budget-- && (source = getSource(view));)
    view = source;
  return view;
}

SmallVector<Value> BufferFlow::collectViews(Value buffer) {
  llvm::SmallSetVector<Value, 8> views;
  views.insert(buffer);
  for (size_t i = 0; i < views.size(); ++i)
    for (Operation *user : views[i].getUsers())
      for (Value result : user->getResults())
        if (isa<BaseMemRefType>(result.getType()) &&
            getSource(result) == views[i])
          views.insert(result);
  return {views.begin(), views.end()};
}

Operation *BufferFlow::findOrigin(Value buffer) {
  for (unsigned calls = 0; buffer && calls <= maxCallDepth; ++calls) {
    Operation *op = buffer.getDefiningOp();
    if (isa_and_nonnull<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
            op))
      return op;
    SmallVector<Value> alternatives = findAlternatives(buffer);
    buffer = alternatives.empty() ? findReturned(buffer) : alternatives.front();
  }
  return nullptr;
}
