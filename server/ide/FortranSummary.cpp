//===- FortranSummary.cpp - A kernel loop directive, in Fortran's words ---===//

#include "server/ide/FortranSummary.h"
#include "flang/Optimizer/Dialect/FIRAttr.h"
#include "passes/CUF/Directive.h"
#include "passes/CUF/Variables.h"
#include "server/ide/FortranValues.h"
#include "server/ide/StayReasons.h"
#include "server/ide/checks/StaticShape.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpulsp;

static std::string spellAxis(const Unit &unit, ValueRange sizes,
                             unsigned axis) {
  if (isAutomatic(sizes, axis))
    return "*";
  return axis < sizes.size() ? nameFortranValue(unit, sizes[axis]) : "1";
}

static std::string spellSizes(const Unit &unit, ValueRange sizes) {
  if (sizes.size() <= 1)
    return spellAxis(unit, sizes, 0);
  auto spell = [&](size_t axis) { return spellAxis(unit, sizes, axis); };
  return "(" +
         llvm::join(llvm::map_range(llvm::seq(sizes.size()), spell), ", ") +
         ")";
}

/// `+`, `max`, `.or.`
static std::string spellReduction(cuf::KernelOp kernel, unsigned number) {
  ArrayAttr all = kernel.getReduceAttrsAttr();
  auto reduction = all && number < all.size()
                       ? dyn_cast<fir::ReduceAttr>(all[number])
                       : nullptr;
  if (!reduction)
    return "?";
  std::string name =
      stringifyReduceOperationEnum(reduction.getReduceOperation());
  return llvm::StringSwitch<std::string>(name)
      .Case("add", "+")
      .Case("multiply", "*")
      .Case("and", ".and.")
      .Case("or", ".or.")
      .Case("eqv", ".eqv.")
      .Case("neqv", ".neqv.")
      .Default(name);
}

/// `!$cuf kernel do(2) <<<(64, *), (32, 4)>>> reduce(+:total)`
static std::string spellDirective(const Unit &unit, cuf::KernelOp kernel) {
  std::string text = "!$cuf kernel do";
  if (std::optional<uint64_t> loops = kernel.getN())
    text += "(" + std::to_string(*loops) + ")";
  text += " <<<" + spellSizes(unit, kernel.getGrid()) + ", " +
          spellSizes(unit, kernel.getBlock());
  if (Value stream = kernel.getStream())
    text += ", stream=" + nameFortranValue(unit, stream);
  text += ">>>";
  for (auto [i, variable] : llvm::enumerate(kernel.getReduceOperands()))
    text += " reduce(" + spellReduction(kernel, i) + ":" +
            nameFortranValue(unit, variable) + ")";
  return text;
}

/// `do j = 2, ny - 1`
static std::string spellLoop(const Unit &unit, cuf::KernelOp kernel,
                             unsigned number) {
  Operation *variable = getLoopVariable(kernel, number);
  std::string text =
      "do " +
      (variable ? getVariableName(variable).str()
                : unit.spell(kernel.getRegion().getArgument(number))) +
      " = " + nameFortranValue(unit, kernel.getLowerbound()[number]) + ", " +
      nameFortranValue(unit, kernel.getUpperbound()[number]);
  std::string step = nameFortranValue(unit, kernel.getStep()[number]);
  return step == "1" ? text : text + ", " + step;
}

static Phrase explainAxis(const Unit &unit, ValueRange sizes, unsigned axis) {
  Phrase phrase;
  phrase.code(spellAxis(unit, sizes, axis));
  if (isAutomatic(sizes, axis))
    phrase.text(" (the compiler chooses)");
  else if (axis >= sizes.size())
    phrase.text(" (not given)");
  else if (getLoadedVariable(sizes[axis]))
    phrase.text(" (variable)");
  return phrase;
}

static void addAxes(Markup &markup, const Unit &unit, cuf::KernelOp kernel) {
  size_t loops = std::min<size_t>(kernel.getStep().size(),
                                  kernel.getRegion().getNumArguments());
  size_t axes =
      std::max({loops, kernel.getGrid().size(), kernel.getBlock().size()});
  std::vector<Markup::Row> rows = {{"Axis", "Loop", "Grid", "Block"}};
  for (auto [axis, name] : llvm::enumerate(StringRef("xyz").take_front(axes)))
    rows.push_back(
        {std::string(1, name),
         axis < loops ? Phrase().code(spellLoop(unit, kernel, loops - 1 - axis))
                      : Phrase("none"),
         explainAxis(unit, kernel.getGrid(), axis),
         explainAxis(unit, kernel.getBlock(), axis)});
  markup.addTable(rows);
}

static Phrase explainVariable(cuf::KernelOp kernel, Operation *variable) {
  for (unsigned loop = 0; loop < kernel.getStep().size(); ++loop)
    if (getLoopVariable(kernel, loop) == variable)
      return "loop variable";
  for (auto [i, reduced] : llvm::enumerate(kernel.getReduceOperands()))
    if (getDeclaration(reduced) == variable)
      return std::move(Phrase("reduced with ").code(spellReduction(kernel, i)));
  cuf::DataAttributeAttr place = cuf::getDataAttr(variable);
  return (place ? stringifyEnum(place.getValue()) : "host") + " variable";
}

namespace {
/// A variable with all that describes it, or else one value.
struct Captured {
  std::string name;
  Phrase role;
  SmallVector<Value, 2> values;
};
} // namespace

static SmallVector<Captured>
groupCaptures(const Unit &unit, cuf::KernelOp kernel, SinkPolicy policy) {
  Captures captures = analyzeCaptures(kernel.getRegion(), policy);
  auto name = [&](Value value) { return nameFortranValue(unit, value); };
  llvm::MapVector<const void *, Captured> groups;
  for (Value value : captures.arguments) {
    Operation *variable = getDeclaration(value);
    if (!variable)
      variable = getDescribedDeclaration(value);
    Captured &group = groups[variable ? variable : value.getAsOpaquePointer()];
    group.values.push_back(value);
    group.name = variable ? getVariableName(variable).str() : name(value);
    group.role =
        variable ? explainVariable(kernel, variable)
                 : explainStay(value, captures.whyStays(value), policy, name);
  }
  return llvm::to_vector(llvm::make_second_range(groups));
}

std::string gpulsp::summarizeDirective(const Unit &unit, cuf::KernelOp kernel,
                                       const Settings &settings) {
  constexpr size_t maxNamed = 8;
  SmallVector<StringRef> names;
  SmallVector<Captured> groups = groupCaptures(unit, kernel, settings.sink);
  for (const Captured &group : ArrayRef(groups).take_front(maxNamed))
    names.push_back(group.name);
  if (groups.size() > maxNamed)
    names.push_back("...");
  return spellDirective(unit, kernel) + " · captures " +
         (names.empty() ? "nothing" : llvm::join(names, ", "));
}

Markup gpulsp::describeDirective(const Query &query, cuf::KernelOp kernel) {
  const Unit &unit = *query.chunk->getUnit(kernel);
  Markup markup;
  markup.addCodeBlock(spellDirective(unit, kernel), "fortran");
  addAxes(markup, unit, kernel);

  SmallVector<Phrase> items;
  SymbolMap::View symbols(query.chunk->getSymbols());
  Sizes block = getGridAndBlock(kernel, symbols).second;
  if (block.isKnown())
    items.push_back("Block: " + block.spellTotal("thread"));
  items.push_back(describeStream(unit, kernel.getStream()));
  for (auto [i, variable] : llvm::enumerate(kernel.getReduceOperands()))
    items.push_back(Phrase("Reduction: ")
                        .code(nameFortranValue(unit, variable))
                        .text(" with ")
                        .code(spellReduction(kernel, i)));
  markup.addList(items);

  SmallVector<Captured> groups =
      groupCaptures(unit, kernel, query.settings.sink);
  markup.addParagraph(
      Phrase().bold("Captures " + countOf(groups.size(), "value")));
  std::vector<Markup::Row> rows = {{"Name", "In the IR", "What it is"}};
  for (const Captured &group : ArrayRef(groups).take_front(maxListed)) {
    Phrase values;
    for (auto [i, value] : llvm::enumerate(group.values))
      values.text(i ? ", " : "").code(unit.spell(value));
    rows.push_back({Phrase().code(group.name), values, group.role});
  }
  if (!groups.empty())
    markup.addTable(rows);
  if (groups.size() > maxListed)
    markup.addParagraph("and " + Twine(groups.size() - maxListed) + " more");
  return markup;
}
