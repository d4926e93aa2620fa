//===- FortranAttribute.cpp - Hover on CUDA Fortran's attributes ----------===//

#include "flang/Optimizer/Dialect/FIROps.h"
#include "passes/CUF/Names.h"
#include "passes/CUF/Procedures.h"
#include "passes/CUF/Variables.h"
#include "server/ide/FortranAttributes.h"
#include "server/ide/checks/StaticShape.h"
#include "server/ide/hover/Hover.h"
#include "server/ide/hover/LaunchConfig.h"
#include "server/text/Lexer.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// The Fortran name of the symbol `owner`, or else `fallback`.
static Phrase nameSymbol(Operation *owner, const char *fallback) {
  StringAttr name = owner ? getDefinedName(owner) : nullptr;
  return name ? Phrase().code(getFortranName(name)) : Phrase(fallback);
}

static int64_t read(IntegerAttr number) {
  return number.getValue().trySExtValue().value_or(INT64_MAX);
}

static Markup describe(cuf::LaunchBoundsAttr bounds, Operation *owner,
                       const Target &target) {
  int64_t threads = read(bounds.getMaxTPB()), blocks = read(bounds.getMinBPM());
  IntegerAttr cluster = bounds.getUpperBoundClusterSize();
  Markup markup;
  markup.addCodeBlock(
      llvm::formatv("launch_bounds({0}, {1}{2})", threads, blocks,
                    cluster ? ", " + std::to_string(read(cluster)) : "")
          .str(),
      "fortran");
  SmallVector<Phrase> items = {
      nameSymbol(owner, "The kernel")
          .text(" can be launched with at most " + Twine(threads) +
                " threads a block."),
      llvm::formatv(
          "The compiler aims to fit at least {0} {1} on a multiprocessor.",
          blocks, blocks == 1 ? "block" : "blocks")
          .str()};

  if (threads > 0 && blocks > 0 && llvm::isInt<31>(threads) &&
      llvm::isInt<31>(blocks)) {
    // Registers are handed out to whole warps, in steps of 8 a thread.
    int64_t resident = llvm::alignTo(threads, target.subgroupSize) * blocks;
    int64_t registers = std::min<int64_t>(
        llvm::alignDown(target.registersPerMultiprocessor / resident, 8),
        target.maxRegistersPerThread);
    items.back().text(
        resident > target.maxThreadsPerMultiprocessor
            ? llvm::formatv(" That is {0} threads, and {1} holds only {2}.",
                            resident, target.name,
                            target.maxThreadsPerMultiprocessor)
                  .str()
            : llvm::formatv(
                  " On {0} that leaves a thread at most {1} registers.",
                  target.name, registers)
                  .str());
  }
  if (cluster)
    items.push_back("A cluster has at most " + Twine(read(cluster)) +
                    " blocks.");
  markup.addList(items);
  return markup;
}

static Markup describe(cuf::ClusterDimsAttr dims, Operation *owner,
                       const Target &target) {
  Sizes sizes = {{read(dims.getX()), read(dims.getY()), read(dims.getZ())}};
  Markup markup;
  markup.addCodeBlock(llvm::formatv("cluster_dims({0}, {1}, {2})",
                                    *sizes.axes[0], *sizes.axes[1],
                                    *sizes.axes[2])
                          .str(),
                      "fortran");
  markup.addList(
      {nameSymbol(owner, "The kernel")
           .text(" runs in clusters of " + sizes.spellTotal("block") +
                 ", which are resident together and can read each other's "
                 "shared memory."),
       "Each axis of its grid must be a multiple of the cluster's.",
       target.maxBlocksPerCluster
           ? Phrase(target.name + " allows " +
                    Twine(target.maxBlocksPerCluster) +
                    " blocks in a cluster; more than 8 need an opt-in.")
           : Phrase(target.name + " has no clusters.")});
  return markup;
}

static StringRef explain(cuf::ProcAttribute kind) {
  switch (kind) {
  case cuf::ProcAttribute::Host:
    return " runs on the host, as if it had no attribute.";
  case cuf::ProcAttribute::Device:
    return " runs on the device, and only device code can call it.";
  case cuf::ProcAttribute::HostDevice:
    return " is compiled twice, so the host and the device can both call it.";
  case cuf::ProcAttribute::Global:
    return " is a kernel: it is launched with <<<grid, block>>>, and each "
           "thread runs its body on the device.";
  case cuf::ProcAttribute::GridGlobal:
    return " is a cooperative kernel: all its blocks are resident at once, so "
           "the whole grid can synchronize.";
  }
  llvm_unreachable("unknown kind of procedure");
}

static Markup describe(cuf::ProcAttributeAttr kind, Operation *owner) {
  Markup markup;
  markup.addCodeBlock("attributes(" +
                          (kind.getValue() == cuf::ProcAttribute::HostDevice
                               ? "host, device"
                               : stringifyEnum(kind.getValue()).str()) +
                          ")",
                      "fortran");
  auto call = dyn_cast_or_null<CallOpInterface>(owner);
  auto callee =
      call ? dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee())
           : nullptr;
  Phrase name = callee
                    ? Phrase().code(getFortranName(callee.getLeafReference()))
                    : nameSymbol(owner, "The procedure");
  markup.addParagraph(name.text(explain(kind.getValue())));
  if (owner && isGlobalProcedure(owner))
    if (uint64_t bytes = countStaticShared(owner))
      markup.addParagraph("Each block has " + Twine(bytes) +
                          " bytes of static shared memory.");
  return markup;
}

static StringRef explain(cuf::DataAttribute place) {
  switch (place) {
  case cuf::DataAttribute::Constant:
    return " is in the device's constant memory: the host assigns it, and "
           "kernels only read it.";
  case cuf::DataAttribute::Device:
    return " is in device memory: kernels use it directly, and on the host an "
           "assignment to or from it is a transfer.";
  case cuf::DataAttribute::Managed:
    return " is in managed memory: the host and kernels both use it, and the "
           "driver moves its pages.";
  case cuf::DataAttribute::Pinned:
    return " is in page-locked host memory, so transfers are faster and can be "
           "asynchronous.";
  case cuf::DataAttribute::Shared:
    return " is in shared memory: each block has one copy, which its threads "
           "share until the block ends.";
  case cuf::DataAttribute::Unified:
    return " is in ordinary host memory, which kernels reach on a system with "
           "unified memory.";
  }
  llvm_unreachable("unknown place of data");
}

/// The variable that the data attribute before `from` is about.
static Phrase nameVariable(const Query &query, Offset from, Operation *owner) {
  // Sorted by name, the entries that name it follow in the same dictionary.
  Lexer lexer(query.buffer.getText(), {from, query.buffer.getLineAt(from).end});
  for (Token token; (token = lexer.next()) && !token.is('}');)
    if ((token.is("uniq_name") || token.is("fir.bindc_name")) &&
        lexer.next().is('='))
      return Phrase().code(getFortranName(decodeName(lexer.next().text)));
  if (owner && owner->getNumOperands())
    if (Operation *declaration = getDeclaration(owner->getOperand(0)))
      return Phrase().code(getVariableName(declaration));
  return nameSymbol(isa_and_nonnull<FunctionOpInterface>(owner) ? nullptr
                                                                : owner,
                    "The variable");
}

static Markup describe(cuf::DataAttributeAttr place, Phrase variable,
                       Operation *owner) {
  Markup markup;
  markup.addCodeBlock(
      "attributes(" + stringifyEnum(place.getValue()).str() + ")", "fortran");
  bool isDeclared = owner && owner->getNumResults() &&
                    getDeclaration(owner->getResult(0)) == owner;
  Operation *storage =
      isDeclared ? owner->getOperand(0).getDefiningOp() : nullptr;
  // flang marks the locals of a device procedure as device data too.
  bool isLocal = place.getValue() == cuf::DataAttribute::Device &&
                 isa_and_nonnull<fir::AllocaOp>(storage);
  markup.addParagraph(variable.text(
      isLocal ? " is local to device code: each thread has its own."
              : explain(place.getValue())));
  if (isDeclared)
    if (auto bytes =
            getFortranBytes(fir::unwrapRefType(owner->getOperand(0).getType())))
      markup.addParagraph("It takes " + countOf(*bytes, "byte") + ".");
  return markup;
}

std::optional<Hover> gpulsp::hoverFortranAttribute(const Query &query) {
  std::optional<WrittenAttribute> written = findCufAttribute(query);
  if (!written)
    return std::nullopt;
  auto [value, range] = *written;
  std::optional<OpText> text = findValidOp(query);
  Operation *owner = text ? text->op : nullptr;
  const Target &target = *query.settings.target;
  if (auto config = dyn_cast<cuf::LaunchConfigAttr>(value))
    return Hover{range, describeLaunchConfig(config, owner)};
  if (auto bounds = dyn_cast<cuf::LaunchBoundsAttr>(value))
    return Hover{range, describe(bounds, owner, target)};
  if (auto dims = dyn_cast<cuf::ClusterDimsAttr>(value))
    return Hover{range, describe(dims, owner, target)};
  if (auto kind = dyn_cast<cuf::ProcAttributeAttr>(value))
    return Hover{range, describe(kind, owner)};
  if (auto place = dyn_cast<cuf::DataAttributeAttr>(value))
    return Hover{range,
                 describe(place, nameVariable(query, range.end, owner), owner)};
  return std::nullopt;
}
