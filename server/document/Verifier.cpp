//===- Verifier.cpp - MLIR's verdicts, placed in the text -----------------===//

#include "server/document/Verifier.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "passes/Analysis/ChipRequirements.h"
#include "server/document/Unit.h"
#include "llvm/Support/FormatVariadic.h"
#include <variant>

using namespace mlir;
using namespace mlir::gpulsp;

namespace {
/// While it lives, the location of each op and block argument is its number. A
/// diagnostic has only a location, and the written ones need not differ.
class NumberedLocations {
public:
  NumberedLocations(const Unit &unit, ArrayRef<Operation *> roots)
      : unit(unit) {
    for (Operation *root : roots)
      root->walk([&](Operation *op) {
        op->setLoc(number(op, op->getLoc()));
        for (Region &region : op->getRegions())
          for (Block &block : region)
            for (BlockArgument argument : block.getArguments())
              argument.setLoc(number(argument, argument.getLoc()));
      });
  }

  ~NumberedLocations() {
    for (auto [owner, written] : owners) {
      if (auto *op = std::get_if<Operation *>(&owner))
        (*op)->setLoc(written);
      else
        std::get<BlockArgument>(owner).setLoc(written);
    }
  }

  std::optional<TextRange> place(Location location) const {
    auto opaque = dyn_cast<OpaqueLoc>(location);
    if (!opaque || opaque.getUnderlyingLocation() >= owners.size())
      return std::nullopt;
    const Owner &owner = owners[opaque.getUnderlyingLocation()].first;
    if (const auto *op = std::get_if<Operation *>(&owner))
      return unit.getText(*op).name;
    return unit.getDefinition(std::get<BlockArgument>(owner));
  }

private:
  using Owner = std::variant<Operation *, BlockArgument>;

  Location number(Owner owner, Location written) {
    owners.emplace_back(owner, written);
    return OpaqueLoc::get(owners.size() - 1, TypeID::get<OpaqueLoc>(),
                          UnknownLoc::get(written.getContext()));
  }

  const Unit &unit;
  std::vector<std::pair<Owner, Location>> owners;
};
} // namespace

/// The one op in `roots` that has `location`, if there is just one.
static Operation *findOnlyOpAt(ArrayRef<Operation *> roots, Location location) {
  SmallVector<Operation *, 2> found;
  for (Operation *root : roots)
    root->walk([&](Operation *op) {
      if (op->getLoc() == location)
        found.push_back(op);
    });
  return found.size() == 1 ? found.front() : nullptr;
}

/// The innermost op in `roots` on which the verifier crashes, if it is to blame
/// alone.
static Operation *findCrashingOp(Context &context,
                                 ArrayRef<Operation *> roots) {
  Operation *found = nullptr;
  for (Operation *root : roots)
    root->walk([&](Operation *op) {
      auto verifyAlone = [&] {
        return verify(op, /*verifyRecursively=*/false);
      };
      if (!found && context.run(verifyAlone).crashed)
        found = op;
    });
  return found;
}

std::optional<Finding>
gpulsp::runVerifier(Context &context, const Unit &unit,
                    ArrayRef<Operation *> roots,
                    function_ref<LogicalResult()> verifier) {
  Outcome outcome = context.run(verifier);
  if (outcome.succeeded)
    return std::nullopt;
  Finding finding = {Severity::Error, codes::verify,
                     unit.getText(roots.front()).name};
  if (outcome.errors.empty()) {
    finding.message = describeSilentFailure(outcome, "verifying");
    if (Operation *op =
            outcome.crashed ? findCrashingOp(context, roots) : nullptr) {
      finding.range = unit.getText(op).name;
      finding.message += (" '" + op->getName().getStringRef() +
                          "': its operands, block arguments or attributes are "
                          "not those that the op must have")
                             .str();
    }
    return finding;
  }
  const Outcome::Error &first = outcome.errors.front();
  finding.message = first.text;
  if (outcome.crashed)
    return finding;
  if (first.notes.empty()) {
    if (Operation *op = findOnlyOpAt(roots, first.location)) {
      finding.range = unit.getText(op).name;
      return finding;
    }
  }

  NumberedLocations numbered(unit, roots);
  Outcome again = context.run(verifier);
  if (again.errors.empty())
    return finding;
  const Outcome::Error &error = again.errors.front();
  finding.range = numbered.place(error.location).value_or(finding.range);
  for (const Outcome::Message &note : error.notes)
    finding.related.push_back(
        {numbered.place(note.location).value_or(finding.range), note.text});
  return finding;
}

std::optional<std::string> gpulsp::findMissingParts(Operation *op) {
  if (op->getNumRegions() != 1)
    return std::nullopt;
  if (op->getRegion(0).empty())
    return "has an empty body: it needs a block with the ids as arguments, and "
           "a gpu.terminator";
  auto launch = cast<gpu::LaunchOp>(op);
  auto shared = op->getAttrOfType<IntegerAttr>(
      gpu::LaunchOp::getNumWorkgroupAttributionsAttrName());
  int64_t numShared = shared ? shared.getValue().getSExtValue() : 0;
  if (numShared < 0)
    return "has a negative count of workgroup attributions";

  // MLIR's count leaves out the six that come with a cluster.
  ArrayRef<int32_t> groups = launch.getProperties().operandSegmentSizes;
  constexpr size_t firstClusterGroup = 7;
  int64_t needed = gpu::LaunchOp::kNumConfigRegionAttributes + 6 + numShared;
  int64_t present = op->getRegion(0).getNumArguments();
  if (llvm::is_contained(groups.slice(firstClusterGroup, 3), 0) ||
      present >= needed)
    return std::nullopt;
  return llvm::formatv("has a cluster, so its body needs {0} arguments, with "
                       "the cluster's ids and sizes, but has {1}",
                       needed, present);
}

/// The messages keep MLIR's words, which lit tests expect.
static LogicalResult verifyKernelRef(gpu::LaunchFuncOp launch,
                                     SymbolIndex &symbols) {
  Operation *table = launch->getParentOfType<ModuleOp>();
  StringAttr moduleName = launch.getKernelModuleName();
  if (symbols.hasUnreadableDefinition(table, moduleName))
    return success();
  Operation *module = symbols.lookupSymbolIn(table, moduleName);
  if (isa_and_nonnull<gpu::BinaryOp>(module))
    return success();
  if (!isa_and_nonnull<gpu::GPUModuleOp>(module))
    return launch.emitOpError()
           << "kernel " << (module ? "module" : "container") << " '"
           << moduleName.getValue() << "' is undefined";

  Operation *kernel = symbols.lookupSymbolIn(table, launch.getKernel());
  if (!kernel &&
      symbols.hasUnreadableDefinition(module, launch.getKernelName()))
    return success();
  if (!kernel)
    return launch.emitOpError("kernel function '")
           << launch.getKernel() << "' is undefined";
  if (!isa<FunctionOpInterface>(kernel))
    return launch.emitOpError("referenced kernel '")
           << launch.getKernel() << "' is not a function";
  if (!kernel->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()))
    return launch.emitOpError(
        "kernel function is missing the 'gpu.kernel' attribute");

  // A lowered kernel takes the parts of a memref, not the memref.
  auto function = dyn_cast<gpu::GPUFuncOp>(kernel);
  if (!function)
    return success();
  ArrayRef<Type> expected = function.getArgumentTypes();
  if (expected.size() != launch.getNumKernelOperands())
    return launch.emitOpError("got ")
           << launch.getNumKernelOperands() << " kernel operands but expected "
           << expected.size();
  for (auto [i, type] : llvm::enumerate(expected))
    if (Type given = launch.getKernelOperand(i).getType(); given != type)
      return launch.emitOpError("type of function argument ")
             << i << " does not match: the kernel takes " << type << ", not "
             << given;
  return success();
}

static LogicalResult verifyUses(Operation *op, SymbolIndex &symbols) {
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    return verifyKernelRef(launch, symbols);
  if (auto user = dyn_cast<SymbolUserOpInterface>(op))
    if (failed(user.verifySymbolUses(symbols)))
      return failure();
  for (NamedAttribute named : op->getDiscardableAttrs())
    if (auto user = dyn_cast<SymbolUserAttrInterface>(named.getValue()))
      if (failed(user.verifySymbolUses(op, symbols)))
        return failure();
  return success();
}

/// Follows `ref` from `table`, which also has the unit watch each name in it.
static bool leadsToBrokenText(Operation *table, SymbolRefAttr ref,
                              SymbolIndex &symbols) {
  SmallVector<StringAttr, 2> path = {ref.getRootReference()};
  for (FlatSymbolRefAttr nested : ref.getNestedReferences())
    path.push_back(nested.getAttr());
  for (StringAttr name : path) {
    Operation *found = symbols.lookupSymbolIn(table, name);
    if (!found)
      return symbols.hasUnreadableDefinition(table, name);
    if (!found->hasTrait<OpTrait::SymbolTable>())
      break;
    table = found;
  }
  return false;
}

SymbolVerdict gpulsp::verifySymbolUses(Context &context, const Unit &unit,
                                       const Part &part, SymbolIndex &symbols) {
  SymbolVerdict verdict;
  Operation *table =
      part.ops.begin()->getParentWithTrait<OpTrait::SymbolTable>();
  bool isInGpuModule = isa_and_nonnull<gpu::GPUModuleOp>(table);
  auto verify = [&](Operation *op, function_ref<LogicalResult()> verifier) {
    if (std::optional<Finding> error = runVerifier(context, unit, op, verifier))
      verdict.errors.push_back(std::move(*error));
  };
  auto visit = [&](Operation *op) {
    bool refers = isa<gpu::LaunchFuncOp>(op), isExcused = false;
    forEachSymbolRef(op, [&](SymbolRefAttr ref) {
      refers = true;
      isExcused |= leadsToBrokenText(table, ref, symbols);
    });
    if (refers && !isExcused)
      verify(op, [&] { return verifyUses(op, symbols); });
    verdict.hasDirectLookups |=
        refers && !isa<SymbolUserOpInterface, gpu::LaunchFuncOp>(op);

    if (isInGpuModule && op->getName().getDialectNamespace() == "nvvm")
      verify(op, [&] { return verifyTargetsHave(op); });
    // MLIR has verified a table inside a unit, all but this.
    if (op->hasTrait<OpTrait::SymbolTable>() && !unit.getLayout().isModule())
      op->walk([&](gpu::LaunchFuncOp launch) {
        verify(launch, [&] { return verifyKernelRef(launch, symbols); });
      });
    return part.entersRegions;
  };
  for (Operation &root : part.ops)
    walkSymbolScope(&root, visit);
  return verdict;
}
