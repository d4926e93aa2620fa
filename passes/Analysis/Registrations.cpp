//===- Registrations.cpp - When a buffer may be registered ----------------===//

#include "passes/Analysis/Registrations.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Whether the user of a memref hands on its address. Otherwise it only reads,
/// writes or frees the data.
static bool handsOnAddress(OpOperand &use) {
  Operation *user = use.getOwner();
  auto isAddress = [](Type type) {
    return !type.isIntOrIndexOrFloat() &&
           !isa<VectorType, TensorType, ComplexType, gpu::AsyncTokenType>(type);
  };
  return isa<memref::ExtractAlignedPointerAsIndexOp,
             UnrealizedConversionCastOp>(user) ||
         !user->isRegistered() || user->hasTrait<OpTrait::IsTerminator>() ||
         llvm::any_of(user->getResultTypes(), isAddress) ||
         llvm::any_of(user->getOperandTypes(), [&](Type type) {
           auto holder = dyn_cast<BaseMemRefType>(type);
           return holder && holder.getElementType() == use.get().getType();
         });
}

void Registrations::addUse(OpOperand &use, unsigned depth, Summary &summary) {
  Operation *user = use.getOwner();
  if (getViewSource(user) || isa<gpu::LaunchFuncOp>(user) ||
      user->getParentOfType<gpu::LaunchOp>())
    return;
  // The callers know which buffer they get.
  if (isReturn(user) &&
      flow.findReturned(cast<FunctionOpInterface>(user->getParentOp()),
                        use.getOperandNumber()))
    return;
  if (!isa<CallOpInterface>(user)) {
    if (handsOnAddress(use))
      summary.escapes.push_back(user);
    return;
  }

  FunctionOpInterface callee = flow.findCallee(user);
  if (!callee || callee.isExternal() || depth > maxCallDepth) {
    if (!callee || !callee.getName().starts_with("printMemref"))
      summary.escapes.push_back(user);
    return;
  }
  const Summary &inner =
      summarize(callee.getArgument(use.getOperandNumber()), depth + 1);
  if (inner.isAlwaysInDoubt || inner.firstEscape)
    summary.escapes.push_back(user);
  else if (!inner.spans.empty())
    summary.spans.push_back({user, user});
}

/// The first of `ops` that comes after `start` in its block.
static Operation *findNextOf(ArrayRef<Operation *> ops, Operation *start) {
  Operation *next = nullptr;
  for (Operation *op : ops)
    if (op->getBlock() == start->getBlock() && start->isBeforeInBlock(op) &&
        (!next || op->isBeforeInBlock(next)))
      next = op;
  return next;
}

/// Whether each way out of the region of `start` has one of `ops` in its last
/// block.
static bool endsWithOneOf(ArrayRef<Operation *> ops, Operation *start) {
  return llvm::all_of(*start->getParentRegion(), [&](Block &block) {
    auto isInBlock = [&](Operation *op) { return op->getBlock() == &block; };
    return !block.hasNoSuccessors() ||
           (&block != start->getBlock() && llvm::any_of(ops, isInBlock));
  });
}

const Registrations::Summary &Registrations::summarize(Value buffer,
                                                       unsigned depth) {
  std::unique_ptr<Summary> &entry = summaries[buffer];
  if (entry)
    return *entry;
  // This is what a recursive call sees.
  entry = std::make_unique<Summary>(Summary{.isAlwaysInDoubt = true});
  Summary &stored = *entry, summary;

  SmallVector<Operation *, 1> registers, unregisters;
  for (Value view : flow.collectViews(buffer)) {
    for (OpOperand &use : view.getUses()) {
      if (isa<gpu::HostRegisterOp>(use.getOwner()))
        registers.push_back(use.getOwner());
      else if (isa<gpu::HostUnregisterOp>(use.getOwner()))
        unregisters.push_back(use.getOwner());
      else
        addUse(use, depth, summary);
    }
  }
  // Every launch looks at every span.
  constexpr size_t maxSpans = 32;
  if (registers.size() + summary.spans.size() > maxSpans) {
    unregisters.clear();
    for (Span span : std::exchange(summary.spans, {}))
      summary.escapes.push_back(span.first);
  }
  for (Operation *start : registers) {
    Operation *end = findNextOf(unregisters, start);
    if (end || endsWithOneOf(unregisters, start))
      summary.spans.push_back({start, end});
    else
      summary.escapes.push_back(start);
  }

  for (Operation *escape : summary.escapes) {
    Operation *op = buffer.getParentBlock()->findAncestorOpInBlock(*escape);
    summary.isAlwaysInDoubt |= !op;
    if (op &&
        (!summary.firstEscape || op->isBeforeInBlock(summary.firstEscape)))
      summary.firstEscape = op;
  }
  if (Value made = flow.findReturned(buffer)) {
    const Summary &inner = summarize(made, depth + 1);
    summary.isAlwaysInDoubt |= inner.isAlwaysInDoubt || inner.firstEscape;
  }
  // Each escapes once, by being this buffer.
  for (Value made : flow.findAlternatives(buffer))
    summary.isAlwaysInDoubt |= summarize(made, depth + 1).escapes.size() != 1;
  return stored = std::move(summary);
}

const Registrations::GlobalSummary *
Registrations::summarizeGlobalOf(Value buffer) {
  auto origin = dyn_cast<memref::GetGlobalOp>(flow.findOrigin(buffer));
  if (!origin)
    return nullptr;
  FlatSymbolRefAttr name = origin.getNameAttr();
  std::unique_ptr<GlobalSummary> &entry = globals[name];
  if (entry)
    return entry.get();
  entry = std::make_unique<GlobalSummary>();
  GlobalSummary &global = *entry;

  // The global, and the functions that return it.
  llvm::SmallSetVector<StringAttr, 2> sources;
  sources.insert(name.getAttr());
  auto add = [&](Value value) {
    const Summary &summary = summarize(value);
    ++global.numValues;
    llvm::append_range(global.spans, summary.spans);
    if (summary.isAlwaysInDoubt || summary.firstEscape)
      global.escaping.push_back(value);
    for (Value view : flow.collectViews(value))
      for (Operation *user : llvm::make_filter_range(view.getUsers(), isReturn))
        sources.insert(getDefinedName(user->getParentOp()));
  };
  auto visit = [&](Operation *op) {
    for (Value result : op->getResults())
      if (auto other =
              dyn_cast_or_null<memref::GetGlobalOp>(flow.findOrigin(result));
          other && other.getNameAttr() == name)
        add(result);
  };

  // Each function that uses a global looks at all the others.
  constexpr size_t maxUsers = 16;
  Operation *table = origin->getParentWithTrait<OpTrait::SymbolTable>();
  llvm::SmallPtrSet<Operation *, maxUsers> seen;
  for (size_t i = 0; i < sources.size(); ++i) {
    SmallVector<Operation *> users =
        symbols.getPossibleUsers(table, sources[i]);
    if (seen.size() + users.size() > maxUsers * (i + 1) ||
        symbols.hasUnreadableUser(table, sources[i])) {
      global.escaping.emplace_back();
      break;
    }
    for (Operation *user : users)
      if (seen.insert(user).second)
        user->walk(visit);
  }
  return &global;
}

bool Registrations::covers(Span span, Operation *op) {
  if (!span.last)
    return span.first->getParentOp()->isAncestor(op);
  Operation *own = span.first->getBlock()->findAncestorOpInBlock(*op);
  return own && !own->isBeforeInBlock(span.first) &&
         !span.last->isBeforeInBlock(own);
}

bool Registrations::isCovered(ArrayRef<Span> spans, Operation *op, bool isSure,
                              unsigned &budget) {
  Operation *function = op->getParentOfType<FunctionOpInterface>();
  if (spans.empty() || !function)
    return false;
  // Recursion uses up the budget.
  if (!budget ||
      llvm::any_of(spans, [&](Span span) { return covers(span, op); }))
    return true;
  --budget;
  Operation *table = function->getParentOp();
  StringAttr name = getDefinedName(function);
  if (symbols.hasUnreadableUser(table, name))
    return true;
  unsigned numUses = 0, numCovered = 0;
  for (Operation *caller : symbols.getPossibleUsers(table, name)) {
    for (Operation *use : llvm::to_vector(symbols.getUsesIn(caller, name))) {
      ++numUses;
      numCovered +=
          !isa<CallOpInterface>(use) || isCovered(spans, use, isSure, budget);
    }
  }
  return numCovered && (!isSure || numCovered == numUses);
}

/// How many functions `isCovered` may look at.
static constexpr unsigned maxCallers = 64;

bool Registrations::mayBeRegistered(Value buffer, Operation *user,
                                    Operation *launch) {
  const Summary &own = summarize(buffer);
  if (own.isAlwaysInDoubt)
    return true;
  if (own.firstEscape) {
    Operation *use = buffer.getParentBlock()->findAncestorOpInBlock(*user);
    if (!use || !use->isBeforeInBlock(own.firstEscape))
      return true;
  }
  const GlobalSummary *global = summarizeGlobalOf(buffer);
  if (!global)
    return llvm::any_of(own.spans,
                        [&](Span span) { return covers(span, user); });
  unsigned budget = maxCallers;
  return llvm::any_of(global->escaping,
                      [&](Value other) { return other != buffer; }) ||
         isCovered(global->spans, user, /*isSure=*/true, budget) ||
         (launch != user &&
          isCovered(global->spans, launch, /*isSure=*/true, budget));
}

bool Registrations::isShared(Value buffer) {
  if (const GlobalSummary *global = summarizeGlobalOf(buffer);
      global && global->numValues > 1)
    return true;
  const Summary &own = summarize(buffer);
  return !own.spans.empty() || !own.escapes.empty();
}

bool Registrations::mayOverlap(Value buffer, Operation *user,
                               Operation *launch) {
  const GlobalSummary *global = summarizeGlobalOf(buffer);
  if (!global || global->spans.empty())
    return false;
  unsigned budget = maxCallers;
  return user != launch ||
         isCovered(global->spans, user, /*isSure=*/false, budget);
}
