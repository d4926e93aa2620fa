//===- Document.cpp - A file's text and its IR ----------------------------===//

#include "server/document/Document.h"
#include "mlir/IR/IRMapping.h"
#include "server/document/Patch.h"
#include "server/text/Lexer.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

Document::Document(const DialectRegistry &registry, std::string text,
                   DocumentOptions options)
    : buffer(std::move(text)), options(options),
      environment{buffer, registry, options.hugeUnitSize} {}

TextChange Document::replace(TextRange range, StringRef text) {
  TextChange change = buffer.replace(range, text);
  pending = pending ? pending->then(change) : change;
  return change;
}

void Document::dropIR() {
  chunks.clear();
  environment.sharedContext.reset();
  environment.bytesParsed = 0;
}

bool Document::hasCrashed() const {
  return llvm::any_of(chunks, [](const std::unique_ptr<Chunk> &chunk) {
    return chunk->getContext().hasCrashed();
  });
}

void Document::follow(TextChange change) {
  auto edited = llvm::find_if(chunks, [&](const std::unique_ptr<Chunk> &chunk) {
    return chunk->getRange().contains(change.before);
  });
  if (!options.splitsUnits || edited == chunks.end())
    return relayout(splitFile(getText()));
  Chunk &chunk = **edited;
  bool isInComments = chunk.isInComments(change);
  std::optional<Chunk::UnitEdit> edit =
      isInComments ? std::nullopt : chunk.findUnitEdit(change);
  if (!isInComments && !edit)
    return relayout(splitFile(getText()));

  for (const auto &moved : llvm::make_range(edited, chunks.end()))
    moved->shift(change);
  if (isInComments)
    return;
  if (!edit->keepsLayout ||
      !llvm::all_of(getChunks(), std::mem_fn(&Chunk::hasPairedBraces))) {
    std::vector<ChunkLayout> layouts = splitFile(getText());
    if (!llvm::all_of_zip(chunks, layouts,
                          [](const auto &each, const ChunkLayout &layout) {
                            return each->adoptLayout(layout);
                          }))
      return relayout(std::move(layouts));
  }
  if (!chunk.apply(std::move(*edit)))
    relayout(splitFile(getText()));
}

/// Makes one unit of all that `layout` has.
static void joinUnits(StringRef text, ChunkLayout &layout) {
  UnitLayout whole;
  whole.range = {Lexer(text, layout.range).next().range.begin,
                 layout.range.end};
  whole.sharesValues = true;
  layout.units = {whole};
  layout.aliases.clear();
}

void Document::relayout(std::vector<ChunkLayout> layouts) {
  chunks.resize(layouts.size());
  for (auto [chunk, layout] : llvm::zip_equal(chunks, layouts)) {
    if (!chunk)
      chunk = std::make_unique<Chunk>(environment);
    if (!options.splitsUnits)
      joinUnits(getText(), layout);
    chunk->relayout(std::move(layout));
  }
}

/// An editor has decoded the third byte of the signature in some way.
static bool isBytecode(StringRef text) {
  return llvm::any_of(ArrayRef<StringRef>{"ML\xEFR", "ML\uFFFDR", "ML\u00EFR"},
                      [&](StringRef start) { return text.starts_with(start); });
}

void Document::refuse(StringRef code, std::string message) {
  dropIR();
  relayout({ChunkLayout()});
  refusal = {Severity::Error, code, TextRange(), std::move(message)};
}

void Document::update() {
  if (!pending && !chunks.empty())
    return;
  std::optional<TextChange> change = std::exchange(pending, std::nullopt);
  if (options.isTooLarge || getText().size() > maxDocumentSize)
    return refuse(codes::tooLarge,
                  llvm::formatv("the file is larger than the limit of {0} MiB",
                                maxDocumentSize >> 20));
  if (isBytecode(getText()))
    return refuse(
        codes::syntax,
        "this is MLIR bytecode, not text; 'mlir-opt FILE' prints it as text");
  if (std::exchange(refusal, std::nullopt))
    dropIR();

  // A context frees nothing that it has seen, so in time it is replaced. This
  // adds at most a quarter to the cost of parsing.
  constexpr uint64_t slack = 1 << 20;
  if (hasCrashed() ||
      environment.bytesParsed > 5 * uint64_t(buffer.size()) + slack)
    dropIR();

  size_t numCrashes = environment.crashes.size();
  if (chunks.empty())
    relayout(splitFile(getText()));
  else
    follow(*change);
  // Each round leaves out the units that crashed in the one before.
  while (numCrashes != environment.crashes.size()) {
    numCrashes = environment.crashes.size();
    dropIR();
    relayout(splitFile(getText()));
  }
}

const Chunk &Document::getChunkAt(Offset cursor) const {
  auto after =
      llvm::partition_point(llvm::drop_begin(chunks), [&](const auto &chunk) {
        return chunk->getRange().begin <= cursor;
      });
  return *after[-1];
}

void Document::runChecks(Checker checker) {
  for (const std::unique_ptr<Chunk> &chunk : chunks)
    chunk->runChecks(checker);
}

void Document::forgetChecks() {
  for (const std::unique_ptr<Chunk> &chunk : chunks)
    chunk->forgetChecks();
}

void Document::forEachFinding(function_ref<void(FindingRef)> visit) const {
  if (refusal)
    visit({&*refusal, nullptr});
  for (const std::unique_ptr<Chunk> &chunk : chunks)
    chunk->forEachFinding(visit);
}

OwningOpRef<ModuleOp> gpulsp::cloneWithTextLocations(const Document &document,
                                                     const Chunk &chunk,
                                                     StringRef fileName) {
  Operation *program = chunk.getRoot();
  if (Block *top = chunk.getRoot().getBody();
      llvm::hasSingleElement(*top) && isa<ModuleOp>(top->front()))
    program = &top->front();
  IRMapping copies;
  OwningOpRef<ModuleOp> clone = cast<ModuleOp>(program->clone(copies));

  StringAttr file = StringAttr::get(program->getContext(), fileName);
  auto locate = [&](Offset offset) {
    auto [line, column] =
        document.getBuffer().getPosition(offset, Encoding::Utf8);
    return FileLineColLoc::get(file, line + 1, column + 1);
  };
  for (auto [original, copy] : copies.getOperationMap()) {
    const Unit *unit = chunk.getUnit(original);
    Location location = locate(unit ? unit->getText(original).name.begin
                                    : chunk.getRange().begin);
    copy->setLoc(location);
    for (Region &region : copy->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          argument.setLoc(location);
  }
  return clone;
}
