//===- UnitReading.cpp - From a unit's text to verified IR ----------------===//

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "server/document/SliceReader.h"
#include "server/document/Verifier.h"
#include "server/text/Lexer.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::gpulsp;

Unit::Unit(const TextBuffer &buffer, UnitLayout layout, Offset hugeSize)
    : buffer(buffer), layout(layout), hugeSize(hugeSize), textHash(hashText()) {
}

Unit::~Unit() { detach(); }

uint64_t Unit::hashText() const {
  return llvm::hash_combine(llvm::xxh3_64bits(buffer[layout.range]),
                            llvm::xxh3_64bits(buffer[layout.footer]),
                            layout.kind, layout.hasMisplacedItem());
}

Mentions Unit::scan() {
  Mentions mentions =
      findMentions(buffer.getText(), {layout.range, layout.footer});
  namedTypes = mentions.namedTypes;
  aliasNames.assign(mentions.aliases.begin(), mentions.aliases.end());
  return mentions;
}

void Unit::resolveAliases(const AliasTable &aliases) {
  usedAliases = aliases.resolve(aliasNames);
  aliasKey = aliases.getKey(usedAliases, layout.range.begin);
}

bool Unit::hasNamesOf(const Mentions &mentions) const {
  return std::ranges::includes(aliasNames, mentions.aliases,
                               std::less<StringRef>()) &&
         llvm::all_of(mentions.symbols, [&](StringRef token) {
           return llvm::is_contained(
               mentionedNames,
               StringAttr::get(table->getContext(), decodeName(token)));
         });
}

void Unit::bindNames(Context &context, const Mentions &mentions,
                     const AliasTable &aliases) {
  resolveAliases(aliases);
  auto bind = [&](StringRef token) {
    return StringAttr::get(context.get(), decodeName(token));
  };
  definedNames = llvm::map_to_vector<1>(mentions.definitions, bind);
  llvm::SmallSetVector<StringAttr, 8> all;
  all.insert_range(llvm::map_range(mentions.symbols, bind));
  for (AliasTable::Index alias : usedAliases)
    for (StringRef name : aliases.getSymbols(alias))
      all.insert(StringAttr::get(context.get(), name));
  mentionedNames.assign(all.begin(), all.end());
}

void Unit::appendTo(Excerpt &excerpt, const AliasTable &aliases) const {
  aliases.appendTo(excerpt, usedAliases, {0, layout.range.begin});
  excerpt.appendLine(layout.range);
  if (layout.isModule()) {
    // Without its children, a region in generic form would have no block.
    if (buffer[layout.range].starts_with('"'))
      excerpt.append("^bb0:");
    excerpt.appendLine(layout.footer);
  }
  aliases.appendTo(excerpt, usedAliases, {getRange().end, buffer.size()});
}

void Unit::reject(Finding why) {
  why.mapRanges([&](TextRange range) { return fromFile(range); });
  error = std::move(why);
  state = State::Unreadable;
}

/// Alone, the unit would parse. The message starts with MLIR's words.
static Finding describeMisplacedItem(StringRef text, const UnitLayout &layout) {
  Token item = Lexer(text, {layout.range.begin + *layout.fileLevelItem,
                            layout.range.end})
                   .next();
  std::string what =
      item.is("{-#") ? "a resource section" : "the definition of an alias";
  return {Severity::Error, codes::syntax, item.range,
          "expected operation name in quotes: " + what +
              " cannot stand inside a module; move it out"};
}

void Unit::parse(Context &context, const AliasTable &aliases,
                 const std::optional<Hazard> &hazard) {
  if (hazard)
    return reject(describeHazard(*hazard));
  if (layout.hasMisplacedItem())
    return reject(describeMisplacedItem(buffer.getText(), layout));
  if (layout.isModule() && layout.footer.empty())
    return reject({Severity::Error,
                   codes::syntax,
                   {layout.range.end - 1, layout.range.end},
                   "expected '}' to close this module"});
  if (aliases.isAnyBroken(usedAliases) ||
      SliceReader::read(*this, context, aliases))
    return;

  Excerpt excerpt(buffer.getText());
  appendTo(excerpt, aliases);
  AsmParserState parserState;
  Outcome outcome = excerpt.parse(context, home, &parserState);
  hasCrashed = outcome.crashed;
  if (!outcome.succeeded)
    return reject(excerpt.explain(outcome, getRange()));
  accept(makeIndex(parserState, excerpt));
}

SourceIndex Unit::makeIndex(const AsmParserState &parsed,
                            const Excerpt &excerpt) const {
  return SourceIndex(parsed, [&](SMLoc location) {
    Offset offset = excerpt.toFile(location);
    return std::optional(fromFile({offset, offset}).begin);
  });
}

void Unit::accept(SourceIndex newIndex) {
  state = State::Invalid;
  ops.assign(llvm::pointer_iterator(home.begin()),
             llvm::pointer_iterator(home.end()));
  endsBlock = !ops.empty() && ops.back()->hasTrait<OpTrait::IsTerminator>();
  mayHoldFunctions =
      ops.size() != 1 || ops.front()->hasTrait<OpTrait::SymbolTable>();
  index = std::move(newIndex);
}

/// An empty module of the unit's kind, in which its children can be verified.
static Operation *createStandIn(MLIRContext *context, UnitLayout::Kind kind) {
  context->loadDialect<gpu::GPUDialect>();
  OpBuilder builder(context);
  if (kind == UnitLayout::Kind::GpuModule)
    return gpu::GPUModuleOp::create(builder, builder.getUnknownLoc(), "");
  ModuleOp module = ModuleOp::create(builder.getUnknownLoc());
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  builder.getUnitAttr());
  return module;
}

void Unit::attach(Context &context, Block &block, Block::iterator before) {
  auto canHoldChildren = [&] {
    return !ops.empty() && getModuleOp()->getNumRegions() == 1 &&
           getModuleOp()->getRegion(0).hasOneBlock();
  };
  if (layout.isModule() && !canHoldChildren()) {
    home.push_front(createStandIn(context.get(), layout.kind));
    ops.insert(ops.begin(), &home.front());
  }
  block.getOperations().splice(before, home.getOperations());
  table = block.getParentOp();
}

void Unit::detach() {
  for (Operation *op : ops)
    if (op->getBlock() != &home)
      op->moveBefore(&home, home.end());
}

bool Unit::verifyParts(Context &context) const {
  SmallVector<Part, 1> parts = getParts();
  // MLIR looks at a block's end only when it verifies the ops in it too.
  for (const Part &part : parts)
    if (!part.entersRegions &&
        !part.ops.begin()->getRegion(0).front().mightHaveTerminator())
      return false;
  std::atomic<bool> isSound = true;
  context.forEach(parts.size(), layout.range.size(), [&](size_t i) {
    auto verifyPart = [&] {
      return success(llvm::all_of(parts[i].ops, [&](Operation &op) {
        return isSound && succeeded(mlir::verify(&op, parts[i].entersRegions));
      }));
    };
    if (!context.run(verifyPart).succeeded)
      isSound = false;
  });
  return isSound;
}

void Unit::verify(Context &context, Operation *only) {
  ArrayRef<OpText> written =
      only ? index.getOps(index.find(only)->range) : index.getOps();
  const OpText *incomplete = llvm::find_if(written, [](const OpText &text) {
    return text.isLaunch && findMissingParts(text.op);
  });

  ArrayRef<Operation *> roots = only ? ArrayRef(only) : ArrayRef(ops);
  auto verifyRoots = [&] {
    if (incomplete != written.end())
      return LogicalResult(
          incomplete->op->emitOpError(*findMissingParts(incomplete->op)));
    // A crash skips the line that clears it.
    hasCrashed = true;
    bool isSound = llvm::all_of(
        roots, [&](Operation *op) { return succeeded(mlir::verify(op)); });
    hasCrashed = false;
    return success(isSound);
  };

  error.reset();
  edit.reset();
  // Which error comes first is found on one core.
  if (only || incomplete != written.end() || !isHugeFunction() ||
      !verifyParts(context))
    error = runVerifier(context, *this, roots, verifyRoots);
  if (error)
    error->mapRanges([&](TextRange range) { return fromFile(range); });
  state = error ? State::Invalid : State::Valid;
}
