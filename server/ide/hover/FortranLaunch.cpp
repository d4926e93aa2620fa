//===- FortranLaunch.cpp - Hover on directives and chevrons ---------------===//

#include "passes/Analysis/Calls.h"
#include "passes/Analysis/Geometry.h"
#include "passes/CUF/Assignments.h"
#include "passes/CUF/Names.h"
#include "server/ide/FortranSummary.h"
#include "server/ide/FortranValues.h"
#include "server/ide/checks/StaticShape.h"
#include "server/ide/hover/Hover.h"
#include "server/text/Tokens.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// `256`, `blk` or `dim3(4, n, 1)`, for three operands of a cuf.kernel_launch.
static std::string spellDim3(const Unit &unit, ValueRange sizes,
                             SymbolIndex &symbols) {
  auto names = llvm::map_to_vector<3>(sizes, [&](Value size) {
    std::string name = nameFortranValue(unit, size);
    // flang builds `dim3(...)` in a temporary, which no Fortran name is like.
    if (StringRef(name).contains('.') && size.getDefiningOp())
      if (auto meaning = explainLoad(size.getDefiningOp(), symbols))
        if (auto *stored = std::get_if<Value>(&*meaning); stored && *stored)
          return nameFortranValue(unit, *stored);
    return name;
  });
  if (names[1] == "1" && names[2] == "1")
    return getConstantSize(sizes[0]) == -1 ? "*" : names[0];
  if (StringRef whole = names[0]; whole.consume_back("%x") &&
                                  names[1] == whole.str() + "%y" &&
                                  names[2] == whole.str() + "%z")
    return whole.str();
  return "dim3(" + llvm::join(names, ", ") + ")";
}

static void addArguments(Markup &markup, const Unit &unit,
                         cuf::KernelLaunchOp launch,
                         FunctionOpInterface kernel) {
  if (!kernel || kernel.getNumArguments() != launch.getArgs().size() ||
      launch.getArgs().empty())
    return;
  std::vector<Markup::Row> rows = {{"Dummy", "Actual", "Passed"}};
  for (auto [i, actual] :
       llvm::enumerate(launch.getArgs().take_front(maxListed))) {
    auto dummy = kernel.getArgAttrOfType<StringAttr>(i, "fir.bindc_name");
    Type type = actual.getType();
    rows.push_back({dummy ? Phrase().code(dummy.getValue())
                          : Phrase("number " + Twine(i + 1)),
                    Phrase().code(nameFortranValue(unit, actual)),
                    fir::isa_box_type(fir::unwrapRefType(type))
                        ? "by descriptor"
                    : fir::isa_ref_type(type) ? "by reference"
                                              : "by value"});
  }
  markup.addTable(rows);
}

static Phrase describeSizes(const char *title, StringRef written,
                            const Sizes &sizes, StringRef noun) {
  Phrase phrase(title);
  phrase.code(written);
  if (written == "*")
    phrase.text(", as many blocks as can run at once");
  else if (sizes.isKnown())
    phrase.text(" = " + sizes.spellTotal(noun));
  return phrase;
}

static std::optional<Phrase>
describeSharedMemory(const Unit &unit, Operation *kernel, Value dynamicBytes) {
  uint64_t staticBytes = kernel ? countStaticShared(kernel) : 0;
  if (!staticBytes && !dynamicBytes)
    return std::nullopt;
  Phrase phrase("Shared memory: ");
  if (staticBytes)
    phrase.text(Twine(staticBytes) + " bytes static" +
                (dynamicBytes ? " + " : ""));
  if (dynamicBytes)
    phrase.code(nameFortranValue(unit, dynamicBytes)).text(" bytes dynamic");
  return phrase;
}

/// The call, its sizes, what the kernel asks of them, and the arguments.
static Markup describeChevrons(const Query &query, cuf::KernelLaunchOp launch) {
  const Unit &unit = *query.chunk->getUnit(launch);
  auto name = [&](Value value) { return nameFortranValue(unit, value); };
  SymbolMap::View symbols(query.chunk->getSymbols());
  std::string grid =
      spellDim3(unit, launch->getOperands().slice(0, 3), symbols);
  std::string block =
      spellDim3(unit, launch->getOperands().slice(3, 3), symbols);
  SmallVector<std::string, 4> chevrons = {grid, block};
  for (Value extra : {Value(launch.getBytes()), Value(launch.getStream())})
    if (extra)
      chevrons.push_back(name(extra));

  Markup markup;
  markup.addCodeBlock(
      "call " + getFortranName(launch.getCallee().getLeafReference()).str() +
          "<<<" + llvm::join(chevrons, ", ") + ">>>(" +
          llvm::join(llvm::map_range(launch.getArgs(), name), ", ") + ")",
      "fortran");

  StaticShape shape(launch, symbols);
  auto kernel =
      dyn_cast_or_null<FunctionOpInterface>(resolveCall(launch, symbols));
  SmallVector<Phrase> items = {
      describeSizes("Grid: ", grid, shape.grid, "block"),
      describeSizes("Block: ", block, shape.block, "thread")};
  if (std::optional<ThreadLimit> limit = shape.threadLimit)
    items.back().text("; " + limit->source + " allows " +
                      Twine(limit->threads));
  if (shape.isClusterInherited)
    items.push_back("Cluster: " + shape.cluster.spellTotal("block"));
  if (auto shared = describeSharedMemory(unit, kernel, launch.getBytes()))
    items.push_back(*shared);
  items.push_back(describeStream(unit, launch.getStream()));
  markup.addList(items);
  addArguments(markup, unit, launch, kernel);
  return markup;
}

std::optional<Hover> gpulsp::hoverFortranLaunch(const Query &query) {
  std::optional<OpText> text = findValidOp(query);
  if (!text || !isa<cuf::KernelOp, cuf::KernelLaunchOp>(text->op))
    return std::nullopt;
  Token token = getTokenAt(query.buffer, query.cursor);
  if (token.range != text->name &&
      !llvm::is_contained({"*", "stream", "reduce"}, token.text))
    return std::nullopt;
  if (auto kernel = dyn_cast<cuf::KernelOp>(text->op))
    return Hover{token.range, describeDirective(query, kernel)};
  return Hover{token.range,
               describeChevrons(query, cast<cuf::KernelLaunchOp>(text->op))};
}
