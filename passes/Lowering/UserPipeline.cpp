//===- UserPipeline.cpp - Pipelines that users write ----------------------===//

#include "passes/Lowering/UserPipeline.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "passes/Lowering/CrashSafe.h"
#include "llvm/Support/MemoryBuffer.h"
#include <unistd.h>

using namespace mlir;
using namespace mlir::gpulsp;

/// Takes the text up to the first comma outside of brackets.
static StringRef takeElement(StringRef &pipeline) {
  size_t end = 0;
  for (int depth = 0; end < pipeline.size(); ++end) {
    if (pipeline[end] == ',' && depth == 0)
      break;
    depth += StringRef("({").contains(pipeline[end]);
    depth -= StringRef(")}").contains(pipeline[end]);
  }
  StringRef element = pipeline.take_front(end).trim();
  pipeline = pipeline.substr(end + 1);
  return element;
}

static LogicalResult addPasses(StringRef pipeline, PassManager &passes,
                               raw_ostream &errors) {
  while (!pipeline.empty()) {
    StringRef element = takeElement(pipeline);
    auto [name, options] = element.split('{');
    const PassRegistryEntry *entry = PassInfo::lookup(name);
    if (!entry)
      entry = PassPipelineInfo::lookup(name);

    LogicalResult result = success();
    if (entry && (options.empty() || options.consume_back("}")))
      result = entry->addToPipeline(passes, options, [&](const Twine &message) {
        errors << name << ": " << message;
        return failure();
      });
    else if (element.ends_with(")") && element.consume_front("builtin.module("))
      result = addPasses(element.drop_back(), passes, errors);
    else
      result = parsePassPipeline(element, passes, errors);
    if (failed(result))
      return failure();
  }
  return success();
}

static bool reachesOutside(const Pass &pass) {
  return llvm::is_contained({"gpu-module-to-binary", "opt-reduction-pass",
                             "reduction-tree", "snapshot-op-locations",
                             "transform-preload-library"},
                            pass.getArgument());
}

namespace {
/// Sends what is written to `stream` to `file`, for as long as it lives.
class Redirection {
public:
  Redirection(int stream, int file) : stream(stream), saved(dup(stream)) {
    flush();
    dup2(file, stream);
  }
  ~Redirection() {
    flush();
    dup2(saved, stream);
    close(saved);
  }

private:
  static void flush() {
    llvm::outs().flush();
    fflush(nullptr);
  }

  int stream, saved;
};
} // namespace

/// Some passes and transform ops print, where a listing or a report belongs.
/// What they print becomes a remark.
static LogicalResult runQuietly(PassManager &passes, ModuleOp module) {
  MLIRContext *context = module.getContext();
  Location nowhere = UnknownLoc::get(context);
  std::unique_ptr<FILE, int (*)(FILE *)> file(std::tmpfile(), std::fclose);
  if (!file)
    return emitError(nowhere, "cannot create a file for what the passes print");
  int descriptor = fileno(file.get());

  std::vector<Diagnostic> diagnostics;
  LogicalResult result = failure();
  {
    CrashSafe<ScopedDiagnosticHandler> collector(
        context, [&](Diagnostic &diagnostic) {
          diagnostics.push_back(std::move(diagnostic));
        });
    CrashSafe<Redirection> output(STDOUT_FILENO, descriptor),
        errors(STDERR_FILENO, descriptor);
    result = passes.run(module);
  }
  auto printed =
      llvm::MemoryBuffer::getOpenFile(descriptor, "", /*FileSize=*/-1);
  if (StringRef text = printed ? (*printed)->getBuffer().rtrim() : "";
      !text.empty())
    emitRemark(nowhere, text);
  for (Diagnostic &diagnostic : diagnostics)
    context->getDiagEngine().emit(std::move(diagnostic));
  return result;
}

LogicalResult gpulsp::runUserPipeline(ModuleOp module, StringRef pipeline) {
  Location nowhere = UnknownLoc::get(module.getContext());
  PassManager passes(module->getName(), OpPassManager::Nesting::Implicit);
  std::string problem;
  llvm::raw_string_ostream errors(problem);
  if (failed(addPasses(pipeline, passes, errors))) {
    StringRef first = StringRef(problem).split('\n').first;
    return emitError(nowhere, "invalid pass pipeline: ")
           << (first.contains("error: ") ? first.split("error: ").second
                                         : first);
  }

  // As a handler, this also sees the passes that other passes start.
  module.getContext()->registerActionHandler(
      [&](function_ref<void()> perform, const tracing::Action &action) {
        const auto *run = dyn_cast<PassExecutionAction>(&action);
        if (!run || !reachesOutside(run->getPass()))
          return perform();
        emitWarning(nowhere) << run->getPass().getArgument()
                             << " was skipped: it uses other programs or files";
      });
  LogicalResult result = runQuietly(passes, module);
  module.getContext()->registerActionHandler(nullptr);
  return result;
}
