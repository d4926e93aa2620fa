//===- Ptxas.cpp - What NVIDIA's tools make of PTX ------------------------===//

#include "server/device/Ptxas.h"
#include "server/device/Listing.h"
#include "server/device/Process.h"
#include "server/device/Toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// What the one group of `pattern` matches in `text`, if it does.
static StringRef capture(StringRef pattern, StringRef text) {
  SmallVector<StringRef, 2> groups;
  return llvm::Regex(pattern).match(text, &groups) ? groups[1] : "";
}

static llvm::StringMap<Resources> readResources(StringRef log) {
  llvm::StringMap<Resources> kernels;
  SmallVector<StringRef> sections;
  log.split(sections, "Compiling entry function '");
  for (StringRef section : llvm::drop_begin(sections)) {
    Resources &kernel = kernels[section.split('\'').first];
    capture("Used ([0-9]+) registers", section)
        .getAsInteger(10, kernel.registers);
    capture("([0-9]+) bytes spill stores", section)
        .getAsInteger(10, kernel.spillStores);
    for (StringRef kind : {"stack frame", "cumulative stack size"})
      capture("([0-9]+) bytes " + kind.str(), section)
          .getAsInteger(10, kernel.stackFrame);
    capture("([0-9]+) bytes smem", section)
        .getAsInteger(10, kernel.staticSharedMemory);
  }
  return kernels;
}

static void reportRejection(StringRef log, StringRef ptx, SiteTable &sites) {
  llvm::SmallDenseSet<Location> reported;
  for (StringRef line : llvm::split(log, '\n')) {
    StringRef message = capture("[ ;](error|fatal) +: ", line);
    if (message.empty())
      continue;
    unsigned ptxLine = 0;
    capture(", line ([0-9]+);", line).getAsInteger(10, ptxLine);
    auto [sourceLine, column] = findPtxSource(ptx, ptxLine);
    Location location = sites.getLocation(sourceLine, column);
    if ((ptxLine || reported.empty()) && reported.insert(location).second)
      emitError(location, line.split(' ').first)
          << ": " << capture(" +: (.*)", line);
  }
  if (reported.empty())
    emitError(sites.getLocation(0, 0), log);
}

static llvm::Expected<Assembly> runTools(StringRef ptx, const Target &target,
                                         bool disassembles) {
  std::string ptxas, nvdisasm, input, log;
  std::unique_ptr<ScratchFolder> folder;
  if (llvm::Error error = findInToolkit(ToolkitPart::Ptxas).moveInto(ptxas))
    return error;
  if (llvm::Error error = ScratchFolder::create().moveInto(folder))
    return error;
  if (llvm::Error error = folder->write("kernel.ptx", ptx).moveInto(input))
    return error;
  std::string cubin = folder->getPath("kernel.cubin");
  if (llvm::Error error =
          runTool({ptxas, "--verbose", "--generate-line-info", "--gpu-name",
                   target.name.str(), input, "--output-file", cubin})
              .moveInto(log))
    return error;

  Assembly assembly{readResources(log)};
  if (!disassembles)
    return assembly;
  if (llvm::Error error =
          findInToolkit(ToolkitPart::Nvdisasm).moveInto(nvdisasm))
    return error;
  if (llvm::Error error =
          runTool({nvdisasm, "--print-code", "--print-line-info", cubin})
              .moveInto(assembly.disassembly))
    return error;
  return assembly;
}

FailureOr<Assembly> gpulsp::assemble(StringRef ptx, const Target &target,
                                     bool disassembles, SiteTable &sites) {
  llvm::Expected<Assembly> assembly = runTools(ptx, target, disassembles);
  if (assembly)
    return std::move(*assembly);
  reportRejection(toString(assembly.takeError()), ptx, sites);
  return failure();
}

LogicalResult gpulsp::checkPtx(StringRef ptx, const ModuleTarget &target,
                               SiteTable &sites) {
  llvm::Error rejection =
      runTools(ptx, *target.chip, /*disassembles=*/false).takeError();
  if (!rejection)
    return success();
  std::string log = toString(std::move(rejection));
  // A ptxas that is missing or too old fails on an empty module too.
  std::string empty =
      llvm::formatv(".version {0}\n.target {1}\n.address_size 64\n",
                    spellPtxVersion(target.ptxVersion), target.chip->name);
  if (llvm::errorToBool(
          runTools(empty, *target.chip, /*disassembles=*/false).takeError()))
    return success();
  reportRejection(log, ptx, sites);
  return failure();
}
