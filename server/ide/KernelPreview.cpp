//===- KernelPreview.cpp - The preview of any kind of kernel --------------===//

#include "server/ide/KernelPreview.h"
#include "flang/Optimizer/Dialect/CUF/CUFOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "passes/CUF/DeviceModule.h"
#include "passes/CUF/Procedures.h"
#include "server/device/Listing.h"
#include "server/ide/checks/Codes.h"

using namespace mlir;
using namespace mlir::gpulsp;

bool gpulsp::hasPreview(Operation *op) {
  if (auto function = dyn_cast<func::FuncOp>(op))
    return isGlobalProcedure(op) && !function.isExternal();
  return isa<gpu::LaunchOp, cuf::KernelOp>(op);
}

static Preview refuse(TextRange name, const Twine &reason) {
  Finding refusal = {Severity::Warning, codes::cannotOutline, name,
                     ("cannot preview this kernel: " + reason).str()};
  return {"// " + refusal.message + "\n", {{0, name.begin}}, refusal};
}

/// Each op's location is its offset in the source.
static Preview print(Operation *module) {
  Preview preview;
  preview.text = printWithLines(module, [&](Operation *op, unsigned line) {
    if (auto source = dyn_cast<OpaqueLoc>(op->getLoc()))
      preview.links.push_back(
          {line, static_cast<Offset>(source.getUnderlyingLocation())});
  });
  return preview;
}

static Preview previewProcedure(const Query &query, Operation *procedure) {
  const Chunk &chunk = *query.chunk;
  auto getName = [&](Operation *op) {
    return chunk.getUnit(op)->getText(op).name;
  };
  auto locate = [&](Operation *op) -> Location {
    return OpaqueLoc::get(getName(op).begin, TypeID::get<Preview>(),
                          UnknownLoc::get(op->getContext()));
  };
  Preview preview = refuse(getName(procedure), "flang crashed on it");
  chunk.getContext().run([&] {
    SymbolMap::View symbols(chunk.getSymbols());
    llvm::Expected<OwningOpRef<ModuleOp>> module = buildDeviceModule(
        procedure, symbols, query.settings.target->capability, locate);
    preview = module ? print(&(*module)->getBody()->front())
                     : refuse(getName(procedure), toString(module.takeError()));
    preview.isForBrokenText =
        !module && !llvm::all_of(chunk.getUnits(), std::mem_fn(&Unit::isValid));
    return success();
  });
  return preview;
}

Preview gpulsp::previewKernel(const Query &query, Operation *kernel) {
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel))
    return previewLaunch(query.document, *query.chunk, launch,
                         query.settings.sink);
  if (isa<cuf::KernelOp>(kernel))
    return refuse(query.chunk->getUnit(kernel)->getText(kernel).name,
                  "flang 22 has no pass that makes a gpu.module of a "
                  "cuf.kernel, only of an attributes(global) procedure");
  return previewProcedure(query, kernel);
}
