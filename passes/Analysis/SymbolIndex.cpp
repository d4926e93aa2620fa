//===- SymbolIndex.cpp - Who defines and who uses a symbol ----------------===//

#include "passes/Analysis/SymbolIndex.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// A shortcut past the walker, which allocates, for what most ops are made of.
static bool isFreeOfSymbols(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return isFreeOfSymbols(memref.getElementType()) &&
           (!memref.getMemorySpace() ||
            isa<IntegerAttr, gpu::AddressSpaceAttr>(memref.getMemorySpace()));
  return type.isIntOrIndexOrFloat();
}

void gpulsp::forEachSymbolRef(Operation *op,
                              function_ref<void(SymbolRefAttr)> visit) {
  auto search = [&](auto element) {
    element.template walk<WalkOrder::PreOrder>([&](SymbolRefAttr ref) {
      visit(ref);
      return WalkResult::skip();
    });
  };
  auto searchAttributes = [&](auto &&attributes) {
    for (NamedAttribute named : attributes) {
      Attribute value = named.getValue();
      if (!isa<IntegerAttr, FloatAttr, BoolAttr, StringAttr, DenseArrayAttr,
               arith::FastMathFlagsAttr, arith::IntegerOverflowFlagsAttr>(
              value))
        search(value);
    }
  };
  auto searchTypes = [&](TypeRange types) {
    for (Type type : types)
      if (!isFreeOfSymbols(type))
        search(type);
  };

  if (!op->isRegistered()) {
    if (Attribute properties = op->getPropertiesAsAttribute())
      search(properties);
  } else if (op->getPropertiesStorageSize() &&
             !isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op)) {
    NamedAttrList inherent;
    op->getName().populateInherentAttrs(op, inherent);
    searchAttributes(inherent);
  }
  searchAttributes(op->getRawDictionaryAttrs());
  searchTypes(op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      searchTypes(block.getArgumentTypes());
}

void gpulsp::walkSymbolScope(Operation *root,
                             function_ref<bool(Operation *)> visit) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool enters = visit(op) && op->getNumRegions() &&
                  !op->hasTrait<OpTrait::SymbolTable>();
    return enters ? WalkResult::advance() : WalkResult::skip();
  });
}

StringAttr gpulsp::getDefinedName(Operation *op) {
  return op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
}

std::string gpulsp::formatSymbol(StringRef name) {
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '$' || c == '.';
  };
  if (!name.empty() && (llvm::isAlpha(name[0]) || name[0] == '_') &&
      llvm::all_of(name, isPlain))
    return ("@" + name).str();
  std::string text = "@\"";
  llvm::raw_string_ostream os(text);
  llvm::printEscapedString(name, os);
  return text + '"';
}

SmallVector<Operation *> SymbolIndex::getPossibleUsers(Operation *table,
                                                       StringAttr name) {
  auto [entry, isNew] = users.try_emplace(table);
  auto &byName = entry->second;
  if (isNew) {
    for (Operation &child : table->getRegion(0).getOps())
      walkSymbolScope(&child, [&](Operation *op) {
        forEachSymbolRef(op, [&](SymbolRefAttr ref) {
          byName[ref.getRootReference()].insert(&child);
        });
        if (auto call = dyn_cast<gpu::LaunchFuncOp>(op))
          byName[call.getKernelModuleName()].insert(&child);
        if (auto launch = dyn_cast<gpu::LaunchOp>(op))
          for (FlatSymbolRefAttr asked :
               {launch.getModuleAttr(), launch.getFunctionAttr()})
            if (asked)
              byName[asked.getAttr()].insert(&child);
        return true;
      });
  }
  return llvm::to_vector(byName[name]);
}

ArrayRef<Operation *> SymbolIndex::getUsesIn(Operation *child,
                                             StringAttr name) {
  auto [entry, isNew] = uses.try_emplace(child);
  auto &byName = entry->second;
  if (isNew)
    walkSymbolScope(child, [&](Operation *op) {
      forEachSymbolRef(op, [&](SymbolRefAttr ref) {
        byName[ref.getRootReference()].push_back(op);
      });
      return true;
    });
  return byName[name];
}

void SymbolIndex::forEachLaunch(Operation *child,
                                function_ref<void(gpu::LaunchOp)> visit) {
  child->walk<WalkOrder::PreOrder>(visit);
}

ArrayRef<gpu::LaunchOp> SymbolIndex::getLaunchesNaming(Operation *child,
                                                       StringAttr name) {
  auto [entry, isNew] = launches.try_emplace(child);
  auto &byName = entry->second;
  if (isNew)
    forEachLaunch(child, [&](gpu::LaunchOp launch) {
      for (FlatSymbolRefAttr asked :
           {launch.getModuleAttr(), launch.getFunctionAttr()})
        if (asked && launch->getParentWithTrait<OpTrait::SymbolTable>() ==
                         child->getParentOp())
          byName[asked.getAttr()].push_back(launch);
    });
  return byName[name];
}
