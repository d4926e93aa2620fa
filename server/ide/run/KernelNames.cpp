//===- KernelNames.cpp - The names of an extract's kernels ----------------===//

#include "server/ide/run/KernelNames.h"
#include "passes/Analysis/OutlinePlan.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr StringLiteral kernelNamePrefix = "\n// gpu-kernel-name: ";

/// The lines with names at the end of `text`.
static StringRef findKernelNames(StringRef text) {
  StringRef rest = text;
  for (size_t line; (line = rest.rfind('\n')) != StringRef::npos &&
                    rest.substr(line).starts_with(kernelNamePrefix);)
    rest = rest.take_front(line);
  return text.substr(rest.size());
}

std::string gpulsp::writeKernelNames(const TextBuffer &buffer,
                                     const Chunk &chunk,
                                     ArrayRef<OpText> launches) {
  std::string lines = findKernelNames(buffer.getText()).str();
  if (!lines.empty())
    return lines;
  SymbolMap::View symbols(chunk.getSymbols());
  OutlinePlanner planner(symbols, SinkPolicy::None);
  for (const OpText &text : launches) {
    auto launch = cast<gpu::LaunchOp>(text.op);
    if (launch.getFunction() || launch->getParentOfType<gpu::LaunchOp>() ||
        planner.add(launch))
      continue;
    auto [line, column] = buffer.getPosition(text.name.begin, Encoding::Utf8);
    lines +=
        llvm::formatv("{0}{1}:{2} {3}", kernelNamePrefix, line + 1, column + 1,
                      planner.getPlans().back().kernelName.getValue());
  }
  return lines;
}

void gpulsp::applyKernelNames(StringRef extract, ModuleOp module) {
  llvm::StringMap<StringRef> names;
  for (StringRef line : llvm::split(findKernelNames(extract), kernelNamePrefix))
    names.insert(line.split(' '));
  module.walk([&](gpu::LaunchOp launch) {
    auto place = dyn_cast<FileLineColLoc>(launch.getLoc());
    StringRef name =
        place ? names.lookup(
                    llvm::formatv("{0}:{1}", place.getLine(), place.getColumn())
                        .str())
              : "";
    if (!name.empty())
      launch.setFunction(name);
  });
}
