//===- ChipRequirements.cpp - Ops that only some NVIDIA chips have --------===//

#include "passes/Analysis/ChipRequirements.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

static uint64_t getBit(const Target &chip) {
  return uint64_t(1) << (&chip - Target::getAll().data());
}

Requirement::Requirement(ArrayRef<StringRef> chips, unsigned ptxVersion)
    : lackingChips(~uint64_t(0)), ptxVersion(ptxVersion) {
  for (StringRef name : chips)
    if (const Target *needed = Target::find(name))
      for (const Target &chip : Target::getAll())
        if (chip.includes(*needed))
          lackingChips &= ~getBit(chip);
}

bool Requirement::isMetBy(const Target &chip) const {
  return !(lackingChips & getBit(chip));
}

const Target *Requirement::findOldestChip() const {
  for (const Target &chip : Target::getAll())
    if (isMetBy(chip))
      return &chip;
  return nullptr;
}

std::string Requirement::describeChips() const {
  SmallVector<StringRef> names;
  for (const Target &chip : Target::getAll()) {
    if (!isMetBy(chip))
      continue;
    if (llvm::isDigit(chip.name.back()))
      return (chip.name + " or newer").str();
    names.push_back(chip.name);
  }
  if (names.size() < 2)
    return names.empty() ? "what no one chip has" : names.front().str();
  return llvm::join(llvm::drop_end(names), ", ") + " or " + names.back().str();
}

Requirement &Requirement::operator&=(Requirement other) {
  lackingChips |= other.lackingChips;
  ptxVersion = std::max(ptxVersion, other.ptxVersion);
  return *this;
}

Requirement gpulsp::findRequirement(Operation *root) {
  Requirement all;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root && isa<gpu::GPUModuleOp>(op))
      return WalkResult::skip();
    all &= getRequirement(op);
    return WalkResult::advance();
  });
  return all;
}

std::optional<StringRef> gpulsp::findRejectingChip(Operation *op) {
  auto declared = dyn_cast<NVVM::RequiresSMInterface>(op);
  auto module = declared ? op->getParentOfType<gpu::GPUModuleOp>() : nullptr;
  if (!module || !module.getTargets())
    return std::nullopt;
  for (auto target : module.getTargetsAttr().getValue())
    if (auto nvidia = dyn_cast<NVVM::NVVMTargetAttr>(target);
        nvidia && nvidia.getVerifyTarget() &&
        !declared.getRequiredMinSMVersion().isCompatibleWith(
            NVVM::NVVMCheckSMVersion::getTargetSMVersionFromStr(
                nvidia.getChip())))
      return nvidia.getChip();
  return std::nullopt;
}

LogicalResult gpulsp::verifyTargetsHave(Operation *op) {
  if (std::optional<StringRef> chip = findRejectingChip(op))
    return op->emitOpError("is not supported on ") << *chip;
  return success();
}
