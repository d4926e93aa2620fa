//===- ProgramCommand.cpp - What run and build share ----------------------===//

#include "server/cli/ProgramCommand.h"
#include "server/cli/Fortran.h"
#include "server/ide/Diagnostics.h"
#include "server/ide/run/Extract.h"
#include "server/ide/run/RunComment.h"
#include "llvm/Support/BuryPointer.h"
#include <future>

using namespace mlir;
using namespace mlir::gpulsp;

ExitStatus ProgramCommand::failRun(const Twine &message) const {
  printEvent({.kind = Event::Kind::Error,
              .message = message.str(),
              .code = "run-failed"},
             name, format);
  return ExitStatus::Failure;
}

/// Says why a file without errors has nothing to run.
static ExitStatus explainNoTarget(const Input &input, StringRef entry,
                                  ReportFormat format) {
  std::optional<Finding> unreadable;
  input.document.forEachFinding([&](FindingRef finding) {
    if (!unreadable && finding.stored->code == codes::unknownDialect)
      unreadable = finding.get();
  });
  if (unreadable) {
    unreadable->severity = Severity::Error;
    printFinding(input, *unreadable, format);
    return ExitStatus::Failure;
  }
  if (!entry.empty())
    return fail(ExitStatus::Usage,
                input.name + " has no function @" + entry + " that can run");
  return fail(ExitStatus::Failure,
              "nothing to run: " + input.name +
                  " has no @main and no kernel; name a function with --entry");
}

/// Runs `work`, and tells a terminal if that is going to take a while.
static LogicalResult withNotice(const std::string &notice,
                                function_ref<LogicalResult()> work) {
  if (!llvm::errs().is_displayed())
    return work();
  std::promise<void> done;
  std::jthread watcher([&, ended = done.get_future()] {
    if (ended.wait_for(Seconds(1)) == std::future_status::timeout)
      printEvent({Event::Kind::Note, notice}, "", ReportFormat::Text);
  });
  LogicalResult result = work();
  done.set_value();
  return result;
}

ExitStatus ProgramCommand::run(const DialectRegistry &registry) {
  std::optional<Settings> settings = settingsFlags.get();
  std::unique_ptr<Input> input =
      settings ? Input::open(registry, path) : nullptr;
  if (!input)
    return ExitStatus::Usage;
  if (name.empty())
    name = input->name;

  if (line && !input->hasLine(line))
    return fail(ExitStatus::Usage, input->name + " has no line " + Twine(line));
  std::optional<RunTarget> target =
      line && entry.empty() ? findRunTarget(Query(input->document, *settings,
                                                  input->getLineStart(line)))
                            : findRunTarget(input->document, entry);
  // A program must be parsed as a whole, so first what it lacks is left out.
  if (target && (line || getReadErrors(input->document).empty())) {
    LineColumn start =
        input->document.getBuffer().getPosition(target->start, Encoding::Utf8);
    Input::narrow(input, registry,
                  Extract::forRun(input->document, *target).getText(),
                  {.splitsUnits = false});
    Query query(input->document, *settings,
                input->document.getBuffer().getOffset(start, Encoding::Utf8));
    target.reset();
    if (FunctionOpInterface function = findFunction(query))
      target.emplace(input->document, *query.chunk, function);
  } else {
    target.reset();
  }
  // With --line, errors in other chunks do not matter.
  if ((!target || !line) && reportReadErrors(*input, format))
    return ExitStatus::Failure;
  for (const Chunk &chunk : input->document.getChunks())
    if ((!target || target->chunk == &chunk) &&
        refuseFortran(*input, chunk, format))
      return ExitStatus::Failure;
  if (!target)
    return explainNoTarget(*input, entry, format);

  std::vector<std::string> given =
      RunComment(input->document.getBuffer(), target->start).getWords();
  llvm::append_range(given, arguments);
  llvm::Expected<SmallVector<Setting>> values =
      resolveSettings(target->function, target->argumentNames, given);
  if (!values)
    return fail(ExitStatus::Usage, toString(values.takeError()));

  Compilable copy(*input, *settings, *target->chunk, target->function, name,
                  format);
  ProgramOptions options = {.target = settings->getTargetChoice(),
                            .simulatedTarget = settings->getTargetChoice(),
                            .sink = settings->sink,
                            .file = name,
                            .entry = cast<FunctionOpInterface>(copy.getOp()),
                            .argumentNames = target->argumentNames,
                            .settings = *values};
  if (failed(addWarnings(*input, *settings, *target, options)))
    return ExitStatus::Usage;
  FailureOr<Program> program;
  auto compile = [&] {
    return copy.guard(
        [&] { return LogicalResult(program = buildProgram(options)); });
  };
  if (failed(chooseDevice(options)) ||
      failed(withNotice("Compiling " + name + " ...", compile)))
    return ExitStatus::Failure;
  llvm::BuryPointer(std::move(input));
  return use(std::move(*program));
}
