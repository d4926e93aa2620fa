//===- OutlinePlan.cpp - What outlining a launch will do ------------------===//

#include "passes/Analysis/OutlinePlan.h"
#include "passes/Analysis/Geometry.h"
#include "passes/Analysis/Parameters.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// `base`, `base_0`, `base_1`...: the first from `attempt` on that is free.
static StringAttr pickName(StringAttr base, unsigned &attempt,
                           function_ref<bool(StringAttr)> isTaken) {
  for (;; ++attempt) {
    StringAttr name =
        attempt ? StringAttr::get(base.getContext(),
                                  base.getValue() + "_" + Twine(attempt - 1))
                : base;
    if (!isTaken(name))
      return name;
  }
}

static StringAttr pickName(StringAttr base,
                           function_ref<bool(StringAttr)> isTaken) {
  unsigned attempt = 0;
  return pickName(base, attempt, isTaken);
}

/// The function's name and `_kernel`, in the characters that PTX allows.
static StringAttr getDefaultKernelName(Operation *anchor) {
  StringAttr host = getDefinedName(anchor);
  std::string name = host ? host.str() + "_kernel" : "kernel";
  for (char &c : name)
    if (!llvm::isAlnum(c))
      c = '_';
  return StringAttr::get(anchor->getContext(),
                         llvm::isDigit(name[0]) ? "_" + name : name);
}

static bool isDeclaration(Operation *symbol) {
  auto interface = dyn_cast<SymbolOpInterface>(symbol);
  if (auto function = dyn_cast<FunctionOpInterface>(symbol))
    return function.isExternal();
  return interface && interface.isDeclaration();
}

Operation *OutlinePlanner::getPlannedMember(const OutlinePlan &plan,
                                            StringAttr name) {
  auto planned = additions.find({plan.getContainer(), plan.moduleName});
  return planned == additions.end() ? nullptr : planned->second.lookup(name);
}

bool OutlinePlanner::hasMember(const OutlinePlan &plan, StringAttr name) {
  return getPlannedMember(plan, name) ||
         (plan.existingModule && index.isTaken(plan.existingModule, name));
}

bool OutlinePlanner::isReserved(const OutlinePlan &plan,
                                const KernelSymbols &symbols, StringAttr name) {
  return hasMember(plan, name) ||
         llvm::is_contained(symbols.unresolved, name) ||
         llvm::any_of(plan.symbols, [&](const SymbolCopy &copy) {
           return copy.name == name || getDefinedName(copy.original) == name;
         });
}

gpu::LaunchOp
OutlinePlanner::findFirstAskingFor(const OutlinePlan &plan, StringAttr name,
                                   function_ref<bool(gpu::LaunchOp)> asks) {
  for (Operation *child : index.getPossibleUsers(plan.getContainer(), name))
    for (gpu::LaunchOp other : index.getLaunchesNaming(child, name))
      if (asks(other))
        return other;
  return nullptr;
}

std::optional<Refusal> OutlinePlanner::findModule(OutlinePlan &plan) {
  gpu::LaunchOp launch = plan.launch;
  Operation *table = launch->getParentWithTrait<OpTrait::SymbolTable>();
  if (isa_and_nonnull<gpu::GPUModuleOp>(table))
    return Refusal{launch, "it already stands in a gpu.module, where a launch "
                           "from the device cannot be lowered"};
  if (!isa_and_nonnull<ModuleOp>(table))
    return Refusal{launch, "its symbols do not belong to a builtin module, "
                           "which is where a gpu.launch_func finds its kernel"};
  plan.anchor = table->getRegion(0).findAncestorOpInRegion(*launch);
  Operation *outer = table->getParentOp();
  if (plan.anchor == launch && outer &&
      (outer->hasAttr(gpu::GPUDialect::getContainerModuleAttrName()) ||
       !llvm::hasSingleElement(*table->getBlock())))
    return Refusal{launch,
                   "it stands in a nested module but in no function, "
                   "so MLIR would look for its kernel in the outer one"};
  if (table->getParentOfType<gpu::LaunchOp>())
    return Refusal{launch, "its module stands inside another launch"};
  if (Attribute mark =
          table->getAttr(gpu::GPUDialect::getContainerModuleAttrName());
      mark && !isa<UnitAttr>(mark))
    return Refusal{launch, "its module's gpu.container_module has a value"};
  if (!llvm::all_of(launch.getBody().getArguments().take_front(
                        launch.getNumConfigRegionAttributes()),
                    [](Value id) { return id.getType().isIndex(); }))
    return Refusal{launch, "its ids and sizes are not all of type index"};
  if (launch->getDiscardableAttr("kernel"))
    return Refusal{launch, "its attribute 'kernel' has another meaning on a "
                           "gpu.launch_func"};

  FlatSymbolRefAttr named = launch.getModuleAttr();
  if (!named)
    return std::nullopt;
  plan.moduleName = named.getAttr();
  Operation *existing = index.lookupSymbolIn(table, plan.moduleName);
  plan.existingModule = dyn_cast_or_null<gpu::GPUModuleOp>(existing);
  if (plan.existingModule || !index.isTaken(table, plan.moduleName))
    return std::nullopt;
  return Refusal{
      launch,
      llvm::formatv("module({0}) names {1}", formatSymbol(plan.moduleName),
                    existing ? "a " + existing->getName().getStringRef().str() +
                                   ", not a gpu.module"
                             : "text that cannot be read")};
}

std::optional<Refusal>
OutlinePlanner::placeSymbols(OutlinePlan &plan, const KernelSymbols &symbols) {
  auto holdsSame = [&](Operation *original, StringAttr name) {
    if (Operation *planned = getPlannedMember(plan, name))
      return planned == original;
    Operation *member = index.lookupSymbolIn(plan.existingModule, name);
    return member && !isMutableGlobal(original) &&
           OperationEquivalence::isEquivalentTo(
               member, original, OperationEquivalence::IgnoreLocations);
  };
  bool clashes = false;
  for (const KernelSymbol &symbol : symbols.needed) {
    StringAttr name = getDefinedName(symbol.definition);
    bool isTaken = hasMember(plan, name);
    bool isPresent = isTaken && holdsSame(symbol.definition, name);
    clashes |= isTaken && !isPresent;
    plan.symbols.push_back({symbol.definition, name, isPresent});
  }
  if (!clashes)
    return std::nullopt;

  // A function that reads the same may still call the one that differs, so
  // after one clash only declarations are shared.
  for (auto [copy, symbol] : llvm::zip_equal(plan.symbols, symbols.needed)) {
    if (!hasMember(plan, copy.name))
      continue;
    if (isDeclaration(copy.original)) {
      if (copy.isPresent)
        continue;
      return Refusal{symbol.neededBy,
                     llvm::formatv("{0} has another {1}, and an external "
                                   "symbol cannot be renamed",
                                   formatSymbol(plan.moduleName),
                                   formatSymbol(copy.name))};
    }
    if (!index.canRename(copy.name))
      return Refusal{symbol.neededBy,
                     llvm::formatv("{0} has another {1}, and a copy cannot be "
                                   "renamed while an alias mentions it",
                                   formatSymbol(plan.moduleName),
                                   formatSymbol(copy.name))};
    copy.isPresent = false;
    copy.name = pickName(copy.name, [&](StringAttr name) {
      return isReserved(plan, symbols, name);
    });
  }
  return std::nullopt;
}

std::optional<Refusal>
OutlinePlanner::checkKernelName(const OutlinePlan &plan,
                                const KernelSymbols &symbols) {
  gpu::LaunchOp launch = plan.launch;
  FlatSymbolRefAttr named = launch.getFunctionAttr();
  if (!named)
    return std::nullopt;
  auto clash = [&](StringRef with) {
    return Refusal{launch, llvm::formatv("function({0}) clashes with {1}",
                                         formatSymbol(named.getValue()), with)};
  };

  if (plan.moduleName) {
    gpu::LaunchOp first =
        findFirstAskingFor(plan, named.getAttr(), [&](gpu::LaunchOp other) {
          return other.getFunctionAttr() == named &&
                 other.getModuleAttr() == launch.getModuleAttr();
        });
    std::string module = formatSymbol(plan.moduleName);
    if (first && first != launch)
      return clash("an earlier launch that asks for that name in " + module);
    if (hasMember(plan, named.getAttr()))
      return clash("the symbol of that name in " + module);
  }
  if (isReserved(plan, symbols, named.getAttr()))
    return clash("the symbol of that name that the kernel refers to");
  return std::nullopt;
}

std::optional<Refusal> OutlinePlanner::draft(OutlinePlan &plan,
                                             KernelSymbols &symbols) {
  if (std::optional<Refusal> refusal = findModule(plan))
    return refusal;
  symbols = collectKernelSymbols(plan.launch, index);
  if (symbols.refusal)
    return symbols.refusal;
  if (std::optional<Refusal> refusal = placeSymbols(plan, symbols))
    return refusal;
  return checkKernelName(plan, symbols);
}

unsigned OutlinePlanner::getRank(const OutlinePlan &plan) {
  if (auto known = ranks.find(plan.launch); known != ranks.end())
    return known->second;
  DenseMap<Attribute, unsigned> counts;
  // A launch is planned after those within it.
  SmallVector<gpu::LaunchOp> open;
  auto closeUpTo = [&](Operation *next) {
    while (!open.empty() && !(next && open.back()->isAncestor(next)))
      if (gpu::LaunchOp launch = open.pop_back_val(); !launch.getFunctionAttr())
        ranks[launch] = counts[launch.getModuleAttr()]++;
  };
  index.forEachLaunch(plan.anchor, [&](gpu::LaunchOp launch) {
    closeUpTo(launch);
    open.push_back(launch);
  });
  closeUpTo(nullptr);
  return ranks.lookup(plan.launch);
}

StringAttr
OutlinePlanner::pickDefaultName(const OutlinePlan &plan, StringAttr base,
                                function_ref<bool(StringAttr)> isTaken) {
  unsigned rank = getRank(plan);
  auto &[attempt, numGiven] =
      series[{plan.anchor, gpu::LaunchOp(plan.launch).getModuleAttr()}];
  StringAttr name;
  do {
    name = pickName(base, attempt, isTaken);
    ++attempt;
  } while (numGiven++ < rank);
  return name;
}

void OutlinePlanner::commit(OutlinePlan plan, const KernelSymbols &symbols) {
  gpu::LaunchOp launch = plan.launch;
  Operation *container = plan.getContainer();
  FlatSymbolRefAttr named = launch.getFunctionAttr();
  StringAttr base = named ? named.getAttr() : getDefaultKernelName(plan.anchor);
  // A name that is made up must not take one that another launch asks for.
  auto isAskedFor = [&](StringAttr name) {
    return findFirstAskingFor(plan, name, [&](gpu::LaunchOp other) {
      return other.getModule() == name.getValue() ||
             (!named && other.getFunction() == name.getValue());
    });
  };
  auto isModuleTaken = [&](StringAttr name) {
    return index.isTaken(container, name) ||
           additions.contains({container, name}) || isAskedFor(name);
  };
  auto isKernelTaken = [&](StringAttr name) {
    return isReserved(plan, symbols, name);
  };
  if (named) {
    if (!plan.moduleName)
      plan.moduleName =
          pickName(base, moduleSuffixes[{container, base}], isModuleTaken);
    plan.kernelName = pickName(base, isKernelTaken);
  } else if (plan.moduleName) {
    plan.kernelName = pickDefaultName(plan, base, [&](StringAttr name) {
      return isKernelTaken(name) || isAskedFor(name);
    });
  } else {
    // Profilers show only the kernel's name, so it tells launches apart too.
    plan.moduleName = pickDefaultName(plan, base, isModuleTaken);
    plan.kernelName = pickName(plan.moduleName, isKernelTaken);
  }

  Additions &added = additions[{container, plan.moduleName}];
  added[plan.kernelName] = launch;
  for (const SymbolCopy &copy : plan.symbols)
    if (!copy.isPresent)
      added[copy.name] = copy.original;

  plan.captures = analyzeCaptures(launch.getBody(), policy);
  for (Value argument : plan.captures.arguments)
    plan.argumentAttributes.push_back(
        getParameterAttributes(argument, plan.captures.arguments));

  auto addHint = [&](StringRef name, Extent extent) {
    if (DenseI32ArrayAttr hint = extent.getHint())
      plan.sizeHints.emplace_back(name, hint);
  };
  addHint("known_block_size", launch.getBlockSizeOperandValues());
  if (launch.hasClusterSize())
    addHint("known_cluster_size", *launch.getClusterSizeOperandValues());
  addHint("known_grid_size", launch.getGridSizeOperandValues());
  plans.push_back(std::move(plan));
}

std::optional<Refusal> OutlinePlanner::check(gpu::LaunchOp launch) {
  OutlinePlan plan(launch);
  KernelSymbols symbols;
  return draft(plan, symbols);
}

std::optional<Refusal> OutlinePlanner::add(gpu::LaunchOp launch) {
  if (auto known = outcomes.find(launch); known != outcomes.end())
    return known->second;

  std::optional<Refusal> refusal;
  launch.getBody().walk<WalkOrder::PreOrder>([&](gpu::LaunchOp inner) {
    if (std::optional<Refusal> innerRefusal = add(inner); !refusal)
      refusal = std::move(innerRefusal);
    return WalkResult::skip();
  });
  OutlinePlan plan(launch);
  KernelSymbols symbols;
  if (!refusal)
    refusal = draft(plan, symbols);
  if (!refusal)
    commit(std::move(plan), symbols);
  return outcomes[launch] = refusal;
}
