//===- Outline.cpp - Outlining, on the text -------------------------------===//

#include "server/ide/outline/Outline.h"
#include "server/ide/checks/Checks.h"
#include "server/ide/outline/ContainerEdit.h"
#include "server/ide/outline/LaunchText.h"
#include "server/ide/outline/Recheck.h"
#include "server/text/OpSyntax.h"
#include "llvm/ADT/MapVector.h"
#include <deque>

using namespace mlir;
using namespace mlir::gpulsp;

Finding gpulsp::describeRefusal(const Unit &unit, const Refusal &refusal) {
  return {Severity::Warning, codes::cannotOutline,
          unit.getText(refusal.at).name,
          "cannot outline this launch: " + refusal.reason};
}

namespace {

/// Outlines some launches of one chunk together.
class Outliner {
public:
  Outliner(const Document &document, const Chunk &chunk, SinkPolicy policy)
      : buffer(document.getBuffer()), chunk(chunk), symbols(chunk.getSymbols()),
        planner(symbols, policy) {}

  std::optional<Refusal> plan(gpu::LaunchOp launch) {
    return planner.add(launch);
  }
  /// The same, with the refusal as a finding.
  std::optional<Finding> add(gpu::LaunchOp launch);
  /// Once all launches are added, lays out their text.
  void prepare();
  /// Adds the edits to `result`, or else a refusal.
  void finish(Outlining &result) const;
  Preview getPreview() const;

private:
  using Kernels = SmallVector<const LaunchText *, 1>;

  void writeModule(Writer &out, StringRef indentation,
                   const Kernels &kernels) const;
  std::optional<Finding> checkEdits(const TextEdits &edits) const;
  TextEdit createModule(const Kernels &kernels) const;
  TextEdit extendModule(const Kernels &kernels) const;

  const TextBuffer &buffer;
  const Chunk &chunk;
  SymbolMap::View symbols;
  OutlinePlanner planner;
  std::deque<LaunchText> texts;
  /// Those that are not inside another.
  Kernels outermost;
  llvm::MapVector<SymbolKey, Kernels> modules;
};

} // namespace

std::optional<Finding> Outliner::add(gpu::LaunchOp launch) {
  std::optional<Refusal> refusal = plan(launch);
  if (!refusal)
    return std::nullopt;
  return describeRefusal(*chunk.getUnit(launch), *refusal);
}

void Outliner::prepare() {
  // An inner launch is planned just before the one around it.
  for (const OutlinePlan &plan : planner.getPlans()) {
    LaunchText &text = texts.emplace_back(buffer, chunk, plan);
    while (!outermost.empty() &&
           text.getRange().contains(outermost.back()->getRange()))
      text.addInner(*outermost.pop_back_val());
    outermost.push_back(&text);
    modules[{plan.getContainer(), plan.moduleName}].push_back(&text);
  }
}

void Outliner::writeModule(Writer &out, StringRef indentation,
                           const Kernels &kernels) const {
  Offset origin = kernels.front()->getRange().begin;
  out.startLine("");
  out.startLine(indentation, origin);
  out << "gpu.module " + formatSymbol(kernels.front()->getPlan().moduleName) +
             " {";
  for (const LaunchText *kernel : kernels)
    kernel->writeMembers(out, out.deeper(indentation));
  out.startLine(indentation);
  out << "}";
}

TextEdit Outliner::createModule(const Kernels &kernels) const {
  Operation *anchor = kernels.front()->getPlan().anchor;
  TextRange range = chunk.getUnit(anchor)->getText(anchor).range;
  Writer out = kernels.front()->createWriter();
  writeModule(out, buffer.getIndentation(range.begin), kernels);
  Offset after = skipTrailingComment(buffer.getText(), range.end);
  return {{after, after}, out.takeText()};
}

TextEdit Outliner::extendModule(const Kernels &kernels) const {
  Operation *module = kernels.front()->getPlan().existingModule;
  const Unit &unit = *chunk.getUnit(module);
  OpText text = unit.getText(module);
  Offset close = unit.getLayout().isModule()
                     ? unit.getLayout().footer.begin
                     : findRegion(buffer.getText(), text.range).end - 1;
  Offset last = buffer.getText().take_front(close).rtrim().size();

  StringRef indentation = buffer.getIndentation(text.range.begin);
  Writer out = kernels.front()->createWriter();
  for (const LaunchText *kernel : kernels)
    kernel->writeMembers(out, out.deeper(indentation));
  if (buffer.getLine(last) != buffer.getLine(close))
    return {{last, last}, out.takeText()};
  out.startLine(indentation);
  return {{last, close}, out.takeText()};
}

void Outliner::finish(Outlining &result) const {
  TextEdits edits;
  for (const LaunchText *text : outermost) {
    Writer out = text->createWriter();
    text->writeCall(out, buffer.getIndentation(text->getRange().begin));
    edits.push_back({text->getRange(), out.takeText()});
  }
  llvm::SmallSetVector<Operation *, 1> containers;
  for (const auto &[key, kernels] : modules) {
    edits.push_back(kernels.front()->getPlan().existingModule
                        ? extendModule(kernels)
                        : createModule(kernels));
    containers.insert(key.first);
  }
  for (Operation *container : containers)
    markAsContainer(buffer, chunk, cast<ModuleOp>(container), edits);

  sortEdits(edits);
  if (std::optional<Finding> refusal = checkEdits(edits))
    result.refusals.push_back(std::move(*refusal));
  else
    llvm::move(edits, std::back_inserter(result.edits));
}

Preview Outliner::getPreview() const {
  const LaunchText &launch = texts.back();
  Writer out = launch.createWriter();
  out << "// In place of the launch:";
  out.startLine("", launch.getRange().begin);
  launch.writeCall(out, "");
  for (const auto &[key, kernels] : llvm::reverse(modules))
    writeModule(out, "", kernels);
  out.startLine("");

  Preview preview;
  for (auto [line, origin] : llvm::enumerate(out.getOrigins()))
    if (origin != Writer::noOrigin)
      preview.links.push_back({static_cast<unsigned>(line), origin});
  preview.text = out.takeText();
  return preview;
}

std::optional<Finding> Outliner::checkEdits(const TextEdits &edits) const {
  // Verifying a large module takes seconds, so not where nothing can go wrong.
  bool renames = llvm::any_of(planner.getPlans(), [](const OutlinePlan &plan) {
    return llvm::any_of(plan.symbols, std::mem_fn(&SymbolCopy::isRenamed));
  });
  if (texts.empty() || (!renames && !hasModuleValues(chunk)))
    return std::nullopt;
  std::optional<std::string> error = findNewError(buffer, chunk, edits);
  if (!error)
    return std::nullopt;
  gpu::LaunchOp launch = texts.back().getPlan().launch;
  return describeRefusal(
      *chunk.getUnit(launch),
      {launch, "the edited text would not be valid: " + *error});
}

/// Not every client keeps the order of insertions at one place.
static void normalize(TextEdits &edits) {
  TextEdits merged;
  for (TextEdit &edit : edits) {
    if (merged.empty() || merged.back().range.end != edit.range.begin) {
      merged.push_back(std::move(edit));
      continue;
    }
    merged.back().range.end = edit.range.end;
    merged.back().text += edit.text;
  }
  edits = std::move(merged);
}

Outlining gpulsp::outlineLaunch(const Document &document, const Chunk &chunk,
                                gpu::LaunchOp launch, SinkPolicy policy) {
  Outliner outliner(document, chunk, policy);
  if (std::optional<Finding> refusal = outliner.add(launch))
    return {{}, {std::move(*refusal)}};
  Outlining result;
  outliner.prepare();
  outliner.finish(result);
  normalize(result.edits);
  return result;
}

static void refuseUnreadable(StringRef text, const Unit &unit,
                             std::vector<Finding> &refusals) {
  Lexer lexer(text, unit.getLayout().range);
  while (Token token = lexer.next())
    if (getOpName(token) == "gpu.launch")
      refusals.push_back(
          {Severity::Warning, codes::cannotOutline, token.range,
           "cannot outline this launch: its function cannot be read"});
}

static void outlineChunk(const Document &document, const Chunk &chunk,
                         SinkPolicy policy, Outlining &result) {
  Outliner outliner(document, chunk, policy);
  for (const Unit &unit : chunk.getUnits()) {
    if (!unit.isValid()) {
      refuseUnreadable(document.getText(), unit, result.refusals);
      continue;
    }
    for (const OpText &text : unit.getLaunches())
      // A launch is refused for the same reason as one inside it.
      if (std::optional<Finding> refusal =
              outliner.add(cast<gpu::LaunchOp>(text.op));
          refusal &&
          (result.refusals.empty() || result.refusals.back() != *refusal))
        result.refusals.push_back(std::move(*refusal));
  }
  outliner.prepare();
  outliner.finish(result);
}

Outlining gpulsp::outlineAllLaunches(const Document &document,
                                     SinkPolicy policy) {
  Outlining result;
  for (const Chunk &chunk : document.getChunks())
    outlineChunk(document, chunk, policy, result);
  normalize(result.edits);
  return result;
}

Preview gpulsp::previewLaunch(const Document &document, const Chunk &chunk,
                              gpu::LaunchOp launch, SinkPolicy policy) {
  Outliner outliner(document, chunk, policy);
  if (std::optional<Refusal> refusal = outliner.plan(launch)) {
    Finding why = describeRefusal(*chunk.getUnit(launch), *refusal);
    return {"// " + why.message + "\n",
            {{0, why.range.begin}},
            why,
            refusal->isForBrokenText};
  }
  outliner.prepare();
  return outliner.getPreview();
}
