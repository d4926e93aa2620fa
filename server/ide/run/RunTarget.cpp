//===- RunTarget.cpp - What a run starts from -----------------------------===//

#include "server/ide/run/RunTarget.h"
#include "passes/Analysis/Calls.h"
#include "passes/Lowering/Entry.h"
#include "passes/Lowering/MappedLoop.h"
#include "server/text/Lexer.h"
#include "server/text/Tokens.h"

using namespace mlir;
using namespace mlir::gpulsp;

RunTarget::RunTarget(const Document &document, const Chunk &chunk,
                     FunctionOpInterface function)
    : chunk(&chunk), function(function) {
  const Unit &unit = *chunk.getUnit(function);
  start = unit.getText(function).range.begin;
  for (unsigned index : llvm::seq(function.getNumArguments()))
    argumentNames.push_back(unit.spell(function.getArgument(index)).substr(1));
}

bool gpulsp::canRun(FunctionOpInterface function) {
  return !function.isExternal() &&
         (isGpuFuncKernel(function) || isa<ModuleOp>(function->getParentOp()));
}

/// The indentation before an op counts as a part of it.
static Operation *findOp(const Query &query) {
  const Unit *unit = query.findUnit();
  std::optional<OpText> text = unit && unit->isValid()
                                   ? unit->getOpAt(query.skipIndentation())
                                   : std::nullopt;
  return text ? text->op : nullptr;
}

FunctionOpInterface gpulsp::findFunction(const Query &query) {
  Operation *op = findOp(query);
  while (op && !isa<FunctionOpInterface>(op))
    op = op->getParentOp();
  return cast_if_present<FunctionOpInterface>(op);
}

std::vector<OpText> gpulsp::findKernelsNear(const Document &document,
                                            Offset focus) {
  constexpr size_t maxKernels = 100;
  std::vector<OpText> kernels;
  for (const Chunk &chunk : document.getChunks())
    for (const Unit &unit : chunk.getUnits()) {
      if (!unit.isValid())
        continue;
      llvm::append_range(kernels, unit.getLaunches());
      for (Operation *op :
           llvm::make_filter_range(unit.getOps(), isGpuFuncKernel))
        kernels.push_back(unit.getText(op));
    }
  if (kernels.size() <= maxKernels)
    return kernels;
  std::ranges::nth_element(
      kernels, kernels.begin() + maxKernels, {}, [&](const OpText &kernel) {
        return std::abs(int64_t(kernel.name.begin) - focus);
      });
  kernels.resize(maxKernels);
  return kernels;
}

bool gpulsp::isAboutKernel(const Query &query) {
  return findKernel(query) || isa_and_present<gpu::LaunchFuncOp>(findOp(query));
}

Operation *gpulsp::findKernel(const Query &query) {
  if (gpu::LaunchOp launch = query.findLaunch())
    return launch;
  Operation *function = findFunction(query);
  return isGpuFuncKernel(function) ? function : nullptr;
}

gpu::LaunchFuncOp gpulsp::findFirstLaunch(const Chunk &chunk,
                                          Operation *kernel) {
  SymbolMap::View symbols(chunk.getSymbols());
  gpu::LaunchFuncOp first;
  // A launch names the kernel's module first.
  for (Operation *user :
       symbols.getPossibleUsers(kernel->getParentOfType<ModuleOp>(),
                                getDefinedName(kernel->getParentOp()))) {
    user->walk([&](gpu::LaunchFuncOp launch) {
      if (resolveCall(launch, symbols) != kernel)
        return WalkResult::advance();
      first = launch;
      return WalkResult::interrupt();
    });
    if (first)
      break;
  }
  return first;
}

/// The function whose comment has the cursor.
static FunctionOpInterface findFunctionBelow(const Query &query) {
  TextRange line = query.buffer.getLineAt(query.cursor);
  Lexer lexer(query.buffer.getText(),
              {line.begin, query.chunk->getRange().end});
  Token comment = lexer.nextOrComment(), next = lexer.next();
  if (!comment.is(TokenKind::Comment) || !next ||
      includeCommentAbove(query.buffer, next.range.begin) > line.end)
    return nullptr;
  return findFunction(Query(query.document, query.settings, next.range.begin));
}

/// The higher, the better `function` suits a run that names none.
static int rate(FunctionOpInterface function) {
  if (isGpuFuncKernel(function))
    return 1;
  if (function.getName() == "main")
    return 4;
  // A mapped loop alone may be in a function that a kernel calls.
  int rating = 0;
  function.walk([&](Operation *op) {
    if (isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op))
      rating = 3;
    else if (function.isPublic() && MappedLoop::get(op))
      rating = 2;
    return rating == 3 ? WalkResult::interrupt() : WalkResult::advance();
  });
  return rating;
}

static bool isValid(const Chunk &chunk) {
  return llvm::all_of(chunk.getUnits(), std::mem_fn(&Unit::isValid));
}

/// In the chunk `only`, or else in any.
static std::optional<RunTarget>
findBestTarget(const Document &document, const Chunk *only, StringRef name) {
  std::optional<RunTarget> best;
  int bestRating = 0;
  for (const Chunk &chunk : document.getChunks()) {
    if ((only && &chunk != only) || !isValid(chunk))
      continue;
    chunk.getRoot().walk([&](FunctionOpInterface function) {
      if (!canRun(function) || (!name.empty() && function.getName() != name))
        return;
      int rating = rate(function) + !name.empty();
      if (rating <= bestRating)
        return;
      best.emplace(document, chunk, function);
      bestRating = rating;
    });
  }
  return best;
}

std::optional<RunTarget> gpulsp::findRunTarget(const Document &document,
                                               StringRef name) {
  name.consume_front("@");
  return findBestTarget(document, /*only=*/nullptr, name);
}

std::optional<RunTarget> gpulsp::findRunTarget(const Query &query) {
  FunctionOpInterface function = findFunction(query);
  if (!function)
    function = findFunctionBelow(query);
  if (!function || !canRun(function)) {
    std::optional<RunTarget> own =
        findBestTarget(query.document, query.chunk, "");
    // Another chunk must not run in the place of a broken one.
    return own || !isValid(*query.chunk) ? own
                                         : findRunTarget(query.document, "");
  }
  SymbolMap::View symbols(query.chunk->getSymbols());
  auto main = dyn_cast_if_present<FunctionOpInterface>(
      symbols.lookupSymbolIn(function->getParentOfType<ModuleOp>(),
                             StringAttr::get(function.getContext(), "main")));
  if (!main && isGpuFuncKernel(function))
    if (gpu::LaunchFuncOp launch = findFirstLaunch(*query.chunk, function))
      main = launch->getParentOfType<FunctionOpInterface>();
  if (main && canRun(main) && query.chunk->getUnit(main)->isValid())
    function = main;
  return RunTarget(query.document, *query.chunk, function);
}
