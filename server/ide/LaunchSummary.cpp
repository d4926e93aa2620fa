//===- LaunchSummary.cpp - A launch, for its hover and its lens -----------===//

#include "server/ide/LaunchSummary.h"
#include "passes/Analysis/Geometry.h"
#include "passes/Analysis/OutlinePlan.h"
#include "passes/Analysis/Parameters.h"
#include "server/ide/StayReasons.h"
#include "server/text/Tokens.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

static std::string spellSize(const Unit &unit, Value size) {
  std::optional<int64_t> constant = getConstantSize(size);
  return constant ? std::to_string(*constant) : unit.spell(size);
}

static std::string spellExtent(const Unit &unit, Extent extent,
                               StringRef times) {
  return llvm::join(
      llvm::map_range(extent.axes,
                      [&](Value size) { return spellSize(unit, size); }),
      times);
}

/// The product of both extents, with the constants multiplied out.
static std::string spellTotalThreads(const Unit &unit, Extent grid,
                                     Extent block) {
  int64_t product = 1;
  SmallVector<std::string> factors;
  for (Value size : llvm::concat<Value>(grid.axes, block.axes)) {
    std::optional<int64_t> constant = getConstantSize(size);
    if (int64_t next; constant && !llvm::MulOverflow(product, *constant, next))
      product = next;
    else
      factors.push_back(spellSize(unit, size));
  }
  if (product != 1 || factors.empty())
    factors.insert(factors.begin(), std::to_string(product));
  return llvm::join(factors, " × ");
}

/// Empty if the launch has none.
static std::string spellSharedMemory(const Unit &unit, gpu::LaunchOp launch) {
  SmallVector<std::string, 2> parts;
  if (!launch.getWorkgroupAttributions().empty()) {
    std::optional<uint64_t> bytes =
        getStaticSharedBytes(launch.getWorkgroupAttributions());
    parts.push_back((bytes ? std::to_string(*bytes) : "?") + " bytes static");
  }
  if (Value bytes = launch.getDynamicSharedMemorySize())
    parts.push_back(spellSize(unit, bytes) + " bytes dynamic");
  return llvm::join(parts, " + ");
}

static std::string spellArguments(const Captures &captures) {
  std::string text = countOf(captures.arguments.size(), "argument");
  std::optional<uint64_t> bytes =
      getParameterBytes(ValueRange(captures.arguments).getTypes());
  return bytes && *bytes ? text + " (" + countOf(*bytes, "byte") + ")" : text;
}

std::string gpulsp::summarizeLaunch(const Unit &unit, gpu::LaunchOp launch,
                                    const Settings &settings) {
  std::string line =
      "grid " + spellExtent(unit, launch.getGridSizeOperandValues(), "×") +
      " · block " + spellExtent(unit, launch.getBlockSizeOperandValues(), "×");
  if (std::string shared = spellSharedMemory(unit, launch); !shared.empty())
    line += " · shared " + shared;
  return line + " · " +
         spellArguments(analyzeCaptures(launch.getBody(), settings.sink));
}

static void addSizes(Markup &markup, const Unit &unit, gpu::LaunchOp launch) {
  auto describe = [&](const char *title, Extent extent, StringRef noun) {
    Phrase phrase(title);
    phrase.code(spellExtent(unit, extent, " × "));
    if (std::optional<int64_t> total = extent.getTotal(); total && *total >= 0)
      phrase.text(" = " + countOf(*total, noun));
    return phrase;
  };
  Extent grid = launch.getGridSizeOperandValues();
  Extent block = launch.getBlockSizeOperandValues();
  SmallVector<Phrase> items = {describe("Grid: ", grid, "block"),
                               describe("Block: ", block, "thread")};
  if (launch.hasClusterSize())
    items.push_back(
        describe("Cluster: ", *launch.getClusterSizeOperandValues(), "block"));
  items.push_back(
      Phrase("Total threads: ").code(spellTotalThreads(unit, grid, block)));

  std::string shared = spellSharedMemory(unit, launch);
  items.push_back("Shared memory: " + (shared.empty() ? "none" : shared));
  markup.addParagraph(Phrase().bold("Sizes"));
  markup.addList(items);
}

static void addArguments(Markup &markup, const Unit &unit,
                         const Captures &captures, SinkPolicy policy) {
  markup.addParagraph(Phrase().bold(spellArguments(captures)));
  if (captures.arguments.empty())
    return;
  auto name = [&](Value value) { return unit.spell(value); };
  // An editor shows only the first lines, so what was computed comes first.
  SmallVector<Value> arguments = captures.arguments;
  std::ranges::stable_partition(arguments, [&](Value value) {
    return !captures.whyStays(value).isPlainInput();
  });
  // In a table's narrow cells, types would be broken.
  SmallVector<Phrase> items;
  for (Value value : ArrayRef(arguments).take_front(maxListed)) {
    constexpr size_t maxTypeLength = 120;
    Phrase &item = items.emplace_back();
    item.code(name(value) + ": " +
              abbreviate(unit.spell(value.getType()), maxTypeLength));
    if (std::optional<uint64_t> bytes = getParameterBytes(value.getType()))
      item.text(" (" + countOf(*bytes, "byte") + ")");
    item.text(": ").append(
        explainStay(value, captures.whyStays(value), policy, name));
  }
  markup.addList(items);
  if (captures.arguments.size() > maxListed)
    markup.addParagraph("and " + Twine(captures.arguments.size() - maxListed) +
                        " more");
}

template <typename Item, typename Speller>
static void addNames(Markup &markup, const char *title, ArrayRef<Item> items,
                     Speller spell) {
  Phrase phrase;
  phrase.bold(title).text(items.empty() ? " nothing" : " ");
  for (auto [i, item] : llvm::enumerate(items.take_front(maxListed)))
    phrase.text(i ? ", " : "").code(spell(item));
  if (items.size() > maxListed)
    phrase.text(" and " + Twine(items.size() - maxListed) + " more");
  markup.addParagraph(phrase);
}

Markup gpulsp::describeLaunch(const Chunk &chunk, gpu::LaunchOp launch,
                              const Settings &settings) {
  const Unit &unit = *chunk.getUnit(launch);
  SymbolMap::View symbols(chunk.getSymbols());
  OutlinePlanner planner(symbols, settings.sink);
  std::optional<Refusal> refusal = planner.add(launch);

  Markup markup;
  Phrase title;
  title.bold("gpu.launch");
  if (refusal) {
    title.text(" cannot be outlined: " + refusal->reason);
  } else {
    const OutlinePlan &plan = planner.getPlans().back();
    title.text(" becomes ")
        .code(formatSymbol(plan.moduleName) +
              "::" + formatSymbol(plan.kernelName));
  }
  markup.addParagraph(title);

  Captures captures = analyzeCaptures(launch.getBody(), settings.sink);
  addArguments(markup, unit, captures, settings.sink);
  addSizes(markup, unit, launch);
  addNames(markup, "Sunk into the kernel:", ArrayRef(captures.sunk),
           [&](Operation *op) { return unit.spell(op->getResult(0)); });
  if (!refusal)
    addNames(markup, "Copied into its module:",
             ArrayRef(planner.getPlans().back().symbols),
             [](const SymbolCopy &copy) {
               return formatSymbol(getDefinedName(copy.original));
             });
  return markup;
}
