//===- Patch.cpp - Parse only the edited ops of a huge function -----------===//

#include "server/document/Patch.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "passes/Analysis/SymbolIndex.h"
#include "passes/Analysis/Touches.h"
#include "server/text/OpSyntax.h"

using namespace mlir;
using namespace mlir::gpulsp;

/// How many braces `range` leaves open. Fails if it closes one from before it,
/// if its last token goes on after it, or if it names a block of its own level.
static std::optional<int> countOpenBraces(StringRef text, TextRange range) {
  Lexer lexer(text, {range.begin, range.end + 1});
  int depth = 0;
  for (Token token;
       (token = lexer.nextOrComment()) && token.range.begin < range.end;) {
    depth += token.is('{') - token.is('}');
    if (depth < 0 || token.range.end > range.end || token.is("{-#") ||
        token.is("#-}") || (!depth && token.is(TokenKind::Block)))
      return std::nullopt;
  }
  return depth;
}

bool Patch::keepsLayout() const {
  TextRange range = toFile(runs.front().indexed);
  return countOpenBraces(unit.buffer.getText(), range) == 0 &&
         !unit.buffer[range].contains(".func");
}

/// The symbols that these ops refer to, or give their kernels as names.
static SmallVector<SymbolRefAttr> getSymbolNames(Operation &first,
                                                 Operation &last) {
  SmallVector<SymbolRefAttr> names;
  for (Operation &outer : Part(&first, &last).ops)
    outer.walk([&](Operation *op) {
      forEachSymbolRef(op, [&](SymbolRefAttr ref) { names.push_back(ref); });
      if (auto call = dyn_cast<gpu::LaunchFuncOp>(op))
        names.push_back(call.getKernelAttr());
      if (auto launch = dyn_cast<gpu::LaunchOp>(op))
        names.append({launch.getModuleAttr(), launch.getFunctionAttr()});
    });
  return names;
}

static bool areMentioned(ArrayRef<SymbolRefAttr> names,
                         const Mentions &mentions) {
  return llvm::all_of(names, [&](SymbolRefAttr name) {
    return !name ||
           llvm::is_contained(llvm::map_range(mentions.symbols, decodeName),
                              name.getRootReference().getValue());
  });
}

void Patch::moveFindings(Unit::Cache &cache, TextChange change) {
  llvm::erase_if(cache.findings, [&](const Finding &finding) {
    return change.before.contains(finding.range.begin);
  });
  for (Finding &finding : cache.findings)
    finding.mapRanges([&](TextRange own) { return change.follow(own); });
}

bool Patch::tryGap(const Run &run) {
  TextRange gap;
  for (const OpText &text : unit.index.getOps(run.indexed)) {
    if (text.op->getBlock() != run.first->getBlock())
      continue;
    gap.end = text.range.begin;
    if (gap.end >= edit.before.end)
      break;
    gap.begin = text.range.end;
  }
  if (!gap.begin || gap.end <= gap.begin || !gap.contains(edit.before) ||
      unit.verifiesAcrossUnits)
    return false;
  TextRange now = toFile(gap);
  if (now.empty() || Lexer(unit.buffer.getText(), {now.begin, now.end + 1})
                             .next()
                             .range.begin != now.end)
    return false;

  TextChange change = {gap, edit.follow(gap.end)};
  unit.index.splice(change, SourceIndex());
  moveFindings(unit.symbolErrors, change);
  moveFindings(unit.checks, change);
  unit.state = Unit::State::Valid;
  unit.error.reset();
  unit.edit.reset();
  return true;
}

void Patch::adopt(const Run &run, Passage &passage,
                  const DenseMap<Value, Value> &successors) {
  Operation *first = &passage.getOps().front();
  TextChange change = {run.indexed, edit.follow(run.indexed.end)};
  for (Unit::Cache *cache : {&unit.symbolErrors, &unit.checks}) {
    if (!run.isLocal || (cache->isStale && cache->staleOp != run.first)) {
      cache->clear();
      continue;
    }
    if (cache == &unit.checks && !cache->isStale)
      cache->staleTouches = hashPendingTouches(run.first);
    moveFindings(*cache, change);
    cache->isStale = true;
    cache->staleOp = first;
  }

  unit.index.splice(change, passage.makeIndex());
  if (!successors.empty())
    unit.index.retarget(change.newEnd, [&](Value value) {
      return successors.lookup_or(value, value);
    });
  for (auto [old, successor] : successors)
    Value(old).replaceAllUsesWith(successor);

  Block &block = *run.first->getBlock();
  Block::iterator after = std::next(run.last->getIterator());
  Block discarded;
  discarded.getOperations().splice(discarded.end(), block.getOperations(),
                                   run.first->getIterator(), after);
  passage.moveInto(block, after);
}

/// A parser may add a terminator to a block that does not end in one.
static bool endsAlike(Operation &before, Operation &after) {
  return isa<FunctionOpInterface>(before.getParentOp()) ||
         before.hasTrait<OpTrait::IsTerminator>() ==
             after.hasTrait<OpTrait::IsTerminator>();
}

bool Patch::tryRun(Run run, Context &context, const AliasTable &aliases) {
  TextRange range = toFile(run.indexed);
  std::optional<int> numOpen = countOpenBraces(unit.buffer.getText(), range);
  if (!numOpen)
    return false;
  bytesParsed += range.size();
  Passage passage(unit, aliases, range);
  const Mentions &mentions = passage.getMentions();
  if (mentions.namedTypes ||
      (mentions.hazard && mentions.hazard->isPastLimit) ||
      aliases.isAnyBroken(passage.getAliases()))
    return false;
  auto reject = [&](Finding error) {
    if (!unit.hasNamesOf(mentions) ||
        !areMentioned(getSymbolNames(*run.first, *run.last), mentions))
      unit.bindNames(context, unit.scan(), aliases);
    unit.reject(std::move(error));
    unit.edit = edit;
    unit.brokenOps = run.indexed;
    return true;
  };
  if (mentions.hazard)
    return reject(describeHazard(*mentions.hazard));

  context.loadDialects(mentions.dialects);
  std::optional<std::vector<Binding>> outer =
      findOuter(run, passage.getValueNames());
  std::optional<Wrapper> wrapper =
      Wrapper::choose(run.first->getParentOp(), unit, unit.index);
  if (!outer || !wrapper)
    return false;
  if (*numOpen)
    wrapper->close.clear();
  if (!passage.parse(context, *wrapper, *outer))
    return passage.getError() && isFinal(run, *passage.getError()) &&
           reject(*passage.getError());

  Block &ops = passage.getOps();
  Operation *first = &ops.front();
  if ((run.isLocal && !llvm::hasSingleElement(ops)) ||
      !endsAlike(*run.last, ops.back()))
    return false;
  std::optional<DenseMap<Value, Value>> successors = matchResults(run, passage);
  if (!successors)
    return false;

  // The checks of other ops may depend on these.
  bool hasOtherNames =
      !unit.hasNamesOf(mentions) || getSymbolNames(*run.first, *run.last) !=
                                        getSymbolNames(*first, ops.back());
  run.isLocal =
      run.isLocal && !hasOtherNames && !unit.verifiesAcrossUnits &&
      first->getRawDictionaryAttrs() == run.first->getRawDictionaryAttrs();
  adopt(run, passage, *successors);
  if (hasOtherNames)
    unit.bindNames(context, unit.scan(), aliases);
  unit.verify(context, run.isLocal ? first : nullptr);

  if (unit.isValid())
    return true;
  // All that is not known to be valid is read again with the next edit.
  if (run.isLocal) {
    TextRange body = findRegion(unit.buffer.getText(),
                                {unit.getText(first).name.begin, range.end});
    range = {body.begin + 1, body.end - 1};
  }
  TextRange suspect = unit.fromFile(range);
  unit.edit = {suspect, suspect.end};
  return true;
}

bool Patch::apply(Context &context, const AliasTable &aliases) {
  return llvm::any_of(runs, [&](const Run &run) {
    return tryGap(run) || tryRun(run, context, aliases);
  });
}
