//===- ModuleTarget.cpp - The one target of a module ----------------------===//

#include "passes/Analysis/ModuleTarget.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;
using NVVM::NVVMTargetAttr;

/// The first that lets a kernel have more than 4 KiB of parameters.
static constexpr unsigned defaultPtxVersion = 81;

void TargetChoice::preferPortable() {
  if (kind != Kind::Chosen)
    *this = {Kind::Portable, &Target::getAll().front()};
}

void TargetChoice::preferGpu(unsigned capability) {
  if (kind != Kind::Chosen)
    *this = {Kind::Gpu, &Target::getForGpu(capability)};
}

std::string gpulsp::spellPtxVersion(unsigned version) {
  return llvm::formatv("{0}.{1}", version / 10, version % 10);
}

static SmallVector<Attribute, 2> getStatedTargets(Operation *scope) {
  SmallVector<Attribute, 2> stated;
  if (auto module = dyn_cast<gpu::GPUModuleOp>(scope);
      module && module.getTargets())
    llvm::append_range(stated, *module.getTargets());
  if (auto binary = dyn_cast<gpu::BinaryOp>(scope))
    for (Attribute object : binary.getObjects())
      stated.push_back(cast<gpu::ObjectAttr>(object).getTarget());
  for (; scope && stated.empty(); scope = scope->getParentOp())
    if (Attribute vulkan = scope->getDiscardableAttr("spirv.target_env"))
      stated.push_back(vulkan);
  return stated;
}

bool gpulsp::linksLibraries(Operation *kernels) {
  return llvm::any_of(getStatedTargets(kernels), [](Attribute stated) {
    auto nvidia = dyn_cast<NVVMTargetAttr>(stated);
    return nvidia && nvidia.getLink() && !nvidia.getLink().empty();
  });
}

static const Target *findChip(NVVMTargetAttr stated) {
  // CUDA 13 has renamed sm_101.
  StringRef name = stated.getChip();
  return name.consume_front("sm_101") ? Target::find(("sm_110" + name).str())
                                      : Target::find(name);
}

/// Code for such a chip, as is the default `sm_50`, runs on all that are known.
static bool isOlderThanAll(StringRef chip) {
  unsigned capability;
  return chip.consume_front("sm_") && !chip.getAsInteger(10, capability) &&
         capability < Target::getAll().front().capability;
}

/// Of a module's several targets, the one with the highest rank is taken.
static std::pair<int64_t, int64_t> getRank(NVVMTargetAttr stated,
                                           TargetChoice choice) {
  const Target *chip = findChip(stated);
  if (choice.kind == TargetChoice::Kind::Assumed)
    return chip ? std::pair<int64_t, int64_t>(chip->maxSharedMemory,
                                              chip->capability)
                : std::pair<int64_t, int64_t>();
  int64_t age = chip ? chip - Target::getAll().data() : -1;
  bool runs = !chip || choice.chip->includes(*chip);
  return {runs + (chip == choice.chip), runs ? age : -age};
}

/// The version in `features = "+ptx83"`, or zero.
static unsigned readPtxVersion(NVVMTargetAttr stated, std::string &error) {
  unsigned version = 0;
  for (StringRef feature : llvm::split(stated.getFeatures(), ','))
    if (feature = feature.trim(); feature.consume_front("+ptx"))
      if (feature.getAsInteger(10, version) ||
          !(version <= 65 || (version >= 70 && version <= 90)) ||
          version == 79 || version == 89) {
        error = llvm::formatv("unknown feature '+ptx{0}'; the newest PTX "
                              "version is +ptx90",
                              feature);
        return 0;
      }
  return version;
}

/// Returns the PTX version that `stated` asks for, or zero.
static unsigned apply(NVVMTargetAttr stated, TargetChoice choice,
                      ModuleTarget &target) {
  target.usesFastMath = stated.hasFastMath();
  target.flushesToZero = stated.hasFtz();
  if (ArrayAttr link = stated.getLink())
    target.libraries = link.getValue();
  unsigned version = readPtxVersion(stated, target.error);
  if (choice.kind == TargetChoice::Kind::Chosen)
    return version;

  target.checksOps = stated.getVerifyTarget();
  if (const Target *chip = findChip(stated)) {
    target.chip = chip;
    target.isChipNamed = true;
    if (choice.kind == TargetChoice::Kind::Gpu && !choice.chip->includes(*chip))
      target.error = llvm::formatv("the module is for {0}, which this GPU "
                                   "(sm_{1}) cannot run; override it with "
                                   "--arch",
                                   chip->name, choice.chip->capability);
  } else if (!isOlderThanAll(stated.getChip())) {
    target.error = toString(Target::lookup(stated.getChip()).takeError());
  }
  return version;
}

ModuleTarget gpulsp::resolveTarget(Operation *scope, TargetChoice choice,
                                   Requirement needed) {
  SmallVector<Attribute, 2> all = getStatedTargets(scope);
  NVVMTargetAttr stated;
  for (Attribute attribute : all)
    if (auto nvidia = dyn_cast<NVVMTargetAttr>(attribute))
      if (!stated || getRank(nvidia, choice) > getRank(stated, choice))
        stated = nvidia;

  bool isChosen = choice.kind == TargetChoice::Kind::Chosen;
  ModuleTarget target = {.chip = choice.chip,
                         .isChipNamed = isChosen,
                         .isForeign = !stated && !all.empty()};
  unsigned statedVersion = stated ? apply(stated, choice, target) : 0;
  if (!target.isChipNamed && choice.kind != TargetChoice::Kind::Gpu &&
      !needed.isMetBy(*target.chip)) {
    if (const Target *oldest = needed.findOldestChip())
      target.chip = oldest;
    else if (target.error.empty())
      target.error = "no one chip has all the ops of this module";
  }

  // A version binds only for the chip that it was written beside, if that has
  // it: MLIR's tools used to write +ptx60 beside every chip.
  if (target.isChipNamed && statedVersion >= target.chip->firstPtxVersion &&
      findChip(stated) == target.chip)
    target.ptxVersion = statedVersion;
  else
    target.ptxVersion =
        std::max({defaultPtxVersion, target.chip->firstPtxVersion,
                  needed.getPtxVersion(), statedVersion});
  return target;
}

std::optional<std::string> ModuleTarget::whyLacks(Operation *op) const {
  if (!checksOps)
    return std::nullopt;
  Requirement needed = getRequirement(op);
  if (!needed.isMetBy(*chip))
    return llvm::formatv("is not supported on {0}; it needs {1}", chip->name,
                         needed.describeChips());
  if (needed.getPtxVersion() > ptxVersion)
    return llvm::formatv("needs PTX ISA {0} (+ptx{1}), but the module's target "
                         "asks for {2}",
                         spellPtxVersion(needed.getPtxVersion()),
                         needed.getPtxVersion(), spellPtxVersion(ptxVersion));
  return std::nullopt;
}

Attribute ModuleTarget::toAttribute(MLIRContext *context) const {
  Builder builder(context);
  NamedAttrList flags;
  if (usesFastMath)
    flags.append("fast", builder.getUnitAttr());
  if (flushesToZero)
    flags.append("ftz", builder.getUnitAttr());
  // MLIR's own check would refuse ops that the chip has; `whyLacks` is exact.
  return NVVMTargetAttr::get(
      context, /*optLevel=*/3, "nvptx64-nvidia-cuda", chip->name,
      "+ptx" + std::to_string(ptxVersion),
      flags.empty() ? nullptr : flags.getDictionary(context),
      libraries.empty() ? nullptr : builder.getArrayAttr(libraries),
      /*verifyTarget=*/false);
}
