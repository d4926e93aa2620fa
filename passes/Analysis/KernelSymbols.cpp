//===- KernelSymbols.cpp - The symbols that a kernel needs ----------------===//

#include "passes/Analysis/KernelSymbols.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// Each block gets such memory afresh, so kernels cannot share it anyway.
static bool isWorkgroupGlobal(Operation *symbol) {
  constexpr int workgroupSpace = 3;
  if (auto global = dyn_cast<LLVM::GlobalOp>(symbol))
    return global.getAddrSpace() == workgroupSpace;
  auto global = dyn_cast<memref::GlobalOp>(symbol);
  if (!global)
    return false;
  Attribute space = global.getType().getMemorySpace();
  if (auto number = dyn_cast_or_null<IntegerAttr>(space))
    return number.getValue() == workgroupSpace;
  return gpu::GPUDialect::isWorkgroupMemoryAddressSpace(space);
}

bool gpulsp::isMutableGlobal(Operation *symbol) {
  if (symbol->hasTrait<OpTrait::SymbolTable>())
    return llvm::any_of(symbol->getRegion(0).getOps(), [](Operation &child) {
      return getDefinedName(&child) && isMutableGlobal(&child);
    });
  if (isa<CallableOpInterface>(symbol) || isWorkgroupGlobal(symbol))
    return false;
  // MLIR has no interface for globals. What is not known is taken to be one.
  StringRef kind = symbol->getName().getStringRef();
  if (kind == "ml_program.global")
    return static_cast<bool>(symbol->getAttr("is_mutable"));
  return (!symbol->isRegistered() || kind.contains_insensitive("global")) &&
         !symbol->getAttr("constant") && !symbol->getAttr("const_specifier");
}

static bool launchesKernel(Operation *symbol) {
  return symbol
      ->walk([](Operation *op) {
        return isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {

class Collector {
public:
  Collector(gpu::LaunchOp launch, SymbolIndex &index)
      : launch(launch),
        table(launch->getParentWithTrait<OpTrait::SymbolTable>()),
        index(index) {}

  KernelSymbols run() &&;

private:
  void need(StringAttr name, Operation *neededBy);
  void refuse(Operation *at, std::string reason, bool isForBrokenText = false);
  /// Describes a user by which code other than the kernel reaches `global`.
  std::optional<std::string> findOtherUser(Operation *global);
  /// Whether the table's own attributes, or ops outside it, mention its `name`.
  bool isUsedFromAround(StringAttr name);

  gpu::LaunchOp launch;
  Operation *table;
  SymbolIndex &index;
  llvm::SmallDenseSet<StringAttr> seen;
  KernelSymbols result;
};

} // namespace

static constexpr StringLiteral brokenText = "text that cannot be read";

void Collector::refuse(Operation *at, std::string reason,
                       bool isForBrokenText) {
  if (!result.refusal)
    result.refusal = Refusal{at, std::move(reason), isForBrokenText};
}

void Collector::need(StringAttr name, Operation *neededBy) {
  if (!seen.insert(name).second)
    return;
  Operation *definition = index.lookupSymbolIn(table, name);
  if (definition && !isa<gpu::GPUModuleOp>(definition)) {
    result.needed.push_back({definition, neededBy});
    return;
  }
  result.unresolved.push_back(name);
  if (!definition && index.hasUnreadableDefinition(table, name))
    refuse(neededBy,
           "it needs " + formatSymbol(name) +
               ", whose text cannot be read, so what that needs in "
               "turn is not known",
           /*isForBrokenText=*/true);
}

bool Collector::isUsedFromAround(StringAttr name) {
  bool isUsed = false;
  auto search = [&](Operation *op) {
    forEachSymbolRef(op, [&](SymbolRefAttr ref) {
      isUsed |= ref.getLeafReference() == name;
    });
    return !isUsed;
  };
  for (Operation *inner = table; inner && !isUsed;
       inner = inner->getParentOp()) {
    search(inner);
    Operation *outer = inner->getParentOp();
    StringAttr innerName = getDefinedName(inner);
    if (!innerName || !outer || !outer->hasTrait<OpTrait::SymbolTable>())
      continue;
    isUsed |= index.hasUnreadableUser(outer, innerName);
    for (Operation *user : index.getPossibleUsers(outer, innerName))
      walkSymbolScope(user, search);
  }
  return isUsed;
}

std::optional<std::string> Collector::findOtherUser(Operation *global) {
  // The host's copy of a callee goes on using the host's copy of the global, so
  // whoever else reaches that callee counts too.
  llvm::SmallSetVector<Operation *, 4> reaching;
  reaching.insert(global);
  for (size_t i = 0; i < reaching.size(); ++i) {
    StringAttr name = getDefinedName(reaching[i]);
    if (index.hasUnreadableUser(table, name))
      return brokenText.str();
    if (isUsedFromAround(name))
      return "a module around this launch";
    for (Operation *child : index.getPossibleUsers(table, name)) {
      if (llvm::all_of(index.getUsesIn(child, name), [&](Operation *op) {
            return op->getParentOfType<gpu::LaunchOp>() == launch;
          }))
        continue;
      StringAttr user = getDefinedName(child);
      if (!user || child->isAncestor(launch))
        return "code outside this launch";
      if (!seen.contains(user))
        return formatSymbol(user);
      reaching.insert(child);
    }
  }
  return std::nullopt;
}

KernelSymbols Collector::run() && {
  auto search = [&](Operation *op, Operation *neededBy) {
    forEachSymbolRef(
        op, [&](SymbolRefAttr ref) { need(ref.getRootReference(), neededBy); });
  };
  for (Operation &top : launch.getBody().getOps())
    walkSymbolScope(&top, [&](Operation *op) {
      search(op, op);
      return !isa<gpu::LaunchOp>(op);
    });

  for (size_t i = 0; i < result.needed.size(); ++i) {
    KernelSymbol symbol = result.needed[i];
    std::string name = formatSymbol(getDefinedName(symbol.definition));
    if (symbol.definition->isAncestor(launch)) {
      refuse(symbol.neededBy, "it reaches " + name +
                                  ", which holds this very launch: recursion "
                                  "through a launch has no device form");
    } else if (launchesKernel(symbol.definition)) {
      refuse(symbol.neededBy,
             "it reaches " + name +
                 ", which launches a kernel itself and so is host code");
    } else {
      walkSymbolScope(symbol.definition, [&](Operation *op) {
        search(op, symbol.neededBy);
        return true;
      });
    }
  }

  for (auto [definition, neededBy] : result.needed) {
    if (result.refusal || !isMutableGlobal(definition))
      continue;
    if (std::optional<std::string> user = findOtherUser(definition))
      refuse(neededBy,
             llvm::formatv("the mutable global {0} is also used by {1}, which "
                           "would not see the kernel's copy; take its address "
                           "before the launch, so that it is passed in",
                           formatSymbol(getDefinedName(definition)), *user),
             *user == brokenText);
  }
  return std::move(result);
}

KernelSymbols gpulsp::collectKernelSymbols(gpu::LaunchOp launch,
                                           SymbolIndex &index) {
  return Collector(launch, index).run();
}
