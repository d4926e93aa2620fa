//===- Stages.cpp - The compiled stages of preview ------------------------===//

#include "server/cli/Stages.h"
#include "passes/Analysis/Geometry.h"
#include "passes/Lowering/Pipeline.h"
#include "server/cli/Fortran.h"
#include "server/device/Inspection.h"
#include "server/device/Occupancy.h"
#include "server/ide/run/RunTarget.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;
namespace cl = llvm::cl;

StageFlags::StageFlags(cl::SubCommand &sub)
    : stage("stage", cl::sub(sub), cl::init("outlined"),
            cl::value_desc("outlined|nvvm|llvm|ptx|sass|resources"),
            cl::desc("How far to compile the kernel")),
      passes("passes", cl::sub(sub), cl::value_desc("PIPELINE"),
             cl::desc("Print the function after these passes instead")),
      format(sub, "With json, a compiled stage comes with its source lines"),
      refusesScript("refuse-script", cl::sub(sub),
                    cl::desc("Fail rather than apply a transform script or "
                             "read a linked file")) {}

namespace {
/// What occupancy depends on besides the code; unset where it is no constant.
struct LaunchSizes {
  std::optional<int64_t> blockThreads, dynamicSharedMemory = 0;
};
} // namespace

template <typename Launch>
static LaunchSizes getSizes(Launch launch) {
  LaunchSizes sizes = {Extent(launch.getBlockSizeOperandValues()).getTotal()};
  if (Value bytes = launch.getDynamicSharedMemorySize())
    sizes.dynamicSharedMemory = getConstantSize(bytes);
  return sizes;
}

/// A `gpu.func` goes by its first launch, or else by its `known_block_size`.
static LaunchSizes findSizes(const Chunk &chunk, Operation *kernel) {
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel))
    return getSizes(launch);
  LaunchSizes sizes;
  if (gpu::LaunchFuncOp launch = findFirstLaunch(chunk, kernel))
    sizes = getSizes(launch);
  if (auto known = cast<gpu::GPUFuncOp>(kernel).getKnownBlockSize())
    sizes.blockThreads = llvm::product_of(*known, int64_t(1));
  return sizes;
}

static std::string describeOccupancy(const Target &target,
                                     const Resources &resources,
                                     LaunchSizes sizes) {
  if (std::optional<std::string> why =
          whyCannotLaunch(target, resources, sizes.blockThreads.value_or(1),
                          sizes.dynamicSharedMemory.value_or(0)))
    return "cannot launch: " + *why;
  if (!sizes.blockThreads || !sizes.dynamicSharedMemory)
    return "occupancy depends on sizes that are not constants";
  llvm::Expected<Occupancy> occupancy = computeOccupancy(
      target, resources, *sizes.blockThreads, *sizes.dynamicSharedMemory);
  if (!occupancy)
    return toString(occupancy.takeError());
  std::string text = llvm::formatv("{0}% occupancy", occupancy->percent);
  if (!occupancy->limitedBy.empty())
    text += " (limited by " + occupancy->limitedBy + ")";
  return text;
}

static FailureOr<Listing> listResources(Operation *kernel, LaunchSizes sizes,
                                        TargetChoice target, SinkPolicy sink) {
  auto measured = measureKernel(kernel, target, sink);
  if (failed(measured))
    return failure();
  auto [resources, chip] = *measured;
  std::string local = resources.spillStores
                          ? llvm::itostr(resources.spillStores) + " B spilled"
                          : "no spills";
  if (resources.stackFrame)
    local += ", " + llvm::itostr(resources.stackFrame) + " B stack frame";
  Listing listing;
  listing.addLine(llvm::formatv("{0}: {1} registers, {2}, {3} B shared, {4}",
                                chip->name, resources.registers, local,
                                resources.staticSharedMemory +
                                    sizes.dynamicSharedMemory.value_or(0),
                                describeOccupancy(*chip, resources, sizes))
                      .str(),
                  0);
  return listing;
}

/// The error for what compiling `root` would run or read at the file's word.
static std::optional<Event> findUnaskedWork(ModuleOp root) {
  if (hasTransformScript(root))
    return Event{.kind = Event::Kind::Error,
                 .message =
                     "the file's transform script would have to be applied",
                 .code = "transform-script"};
  if (root.walk([&](gpu::GPUModuleOp kernels) -> WalkResult {
            return success(!linksLibraries(kernels));
          })
          .wasInterrupted())
    return Event{.kind = Event::Kind::Error,
                 .message =
                     "the files that the module links would have to be read",
                 .code = "linked-library"};
  return std::nullopt;
}

Operation *StageFlags::findSubject(const Query &query) const {
  return passes.empty() ? findKernel(query) : findFunction(query);
}

ExitStatus StageFlags::print(Input &input, const Settings &settings,
                             unsigned line) {
  auto known = llvm::StringSwitch<std::optional<Stage>>(stage)
                   .Case("nvvm", Stage::Nvvm)
                   .Case("llvm", Stage::Llvm)
                   .Case("ptx", Stage::Ptx)
                   .Case("sass", Stage::Sass)
                   .Default(std::nullopt);
  if (!passes.empty() && stage.getNumOccurrences())
    return fail(ExitStatus::Usage, "give --stage or --passes, not both");
  if (passes.empty() && stage == "outlined")
    return fail(ExitStatus::Usage, "--format json needs a compiled stage");
  if (passes.empty() && !known && stage != "resources")
    return fail(ExitStatus::Usage, "unknown stage '" + stage +
                                       "'; choose one of " + stage.ValueStr);

  // An error in another function does not stand in the way.
  Query query(input.document, settings, input.getLineStart(line));
  if (passes.empty() && refuseFortran(input, *query.chunk, format))
    return ExitStatus::Failure;
  Operation *subject = input.hasLine(line) ? findSubject(query) : nullptr;
  if (!subject && reportReadErrors(input, format))
    return ExitStatus::Failure;
  if (!subject && passes.empty())
    return input.reportNoLaunch(query, line);

  if (std::optional<Event> refusal =
          refusesScript ? findUnaskedWork(query.chunk->getRoot())
                        : std::nullopt) {
    printEvent(*refusal, input.name, format);
    return ExitStatus::Failure;
  }

  Compilable copy(input, settings, *query.chunk, subject, input.name, format);
  TargetChoice target = settings.getTargetChoice();
  FailureOr<Listing> listing;
  if (failed(copy.guard([&] {
        if (!passes.empty())
          listing = listAfterPasses(copy.getOp(), passes);
        else if (known)
          listing = listKernel(copy.getOp(), *known, target, settings.sink);
        else
          listing =
              listResources(copy.getOp(), findSizes(*query.chunk, subject),
                            target, settings.sink);
        return LogicalResult(listing);
      })))
    return ExitStatus::Failure;

  llvm::outs() << (format == ReportFormat::Text ? listing->text
                                                : listing->toJson() + "\n");
  return ExitStatus::Success;
}
