//===- Run.cpp - mlir-gpu-lsp run -----------------------------------------===//

#include "passes/Lowering/Rewrites.h"
#include "server/cli/ProgramCommand.h"
#include "server/device/Toolkit.h"
#include "server/ide/Diagnostics.h"
#include "server/runtime/CudaDriver.h"
#include "server/runtime/Text.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace mlir::gpulsp;
namespace cl = llvm::cl;

static constexpr double defaultTimeout = 60;

namespace {
class RunCommand : public ProgramCommand {
public:
  RunCommand()
      : ProgramCommand("run", "Run a file on a GPU, or on the simulator") {}

private:
  LogicalResult chooseDevice(ProgramOptions &options) override;
  LogicalResult addWarnings(Input &input, Settings settings,
                            const RunTarget &target,
                            ProgramOptions &options) override;
  ExitStatus use(Program program) override;

  cl::opt<Device> device{
      "on", cl::sub(sub), cl::desc("Where kernels run"), cl::init(Device::Auto),
      cl::values(
          clEnumValN(Device::Auto, "auto", "a GPU if there is one (default)"),
          clEnumValN(Device::Gpu, "gpu", "a GPU"),
          clEnumValN(Device::Simulator, "sim", "the CPU simulator"),
          clEnumValN(Device::Ptx, "ptx",
                     "the CPU, which executes the PTX that a GPU would get"))};
  cl::opt<double> timeout{
      "timeout", cl::sub(sub), cl::value_desc("SECONDS"),
      cl::desc("When to stop the program; 0 for never (default 60, or never "
               "behind a launcher)")};
  cl::opt<std::string> launcher{
      "launcher", cl::sub(sub), cl::value_desc("COMMAND"),
      cl::desc("What starts the program, such as 'srun --gpus=1'")};
  cl::opt<bool> showsTraffic{
      "traffic", cl::sub(sub),
      cl::desc("Show the simulator's memory traffic even where it is fine")};
  DisableFlag disabled{sub};
  std::string cpuDriver;
};
} // namespace

LogicalResult RunCommand::chooseDevice(ProgramOptions &options) {
  options.runsOnSimulator = device == Device::Simulator;
  if (options.runsOnSimulator)
    return success();

  if (device == Device::Ptx) {
    options.runsOnGpu = options.runsOnCpuDriver = true;
    options.target.preferPortable();
    llvm::Error error = findCpuDriver().moveInto(cpuDriver);
    if (!error)
      return success();
    failRun("cannot execute PTX: " + toString(std::move(error)));
    return failure();
  }

  // A launcher may go to another machine, so the program decides there.
  if (!launcher.empty()) {
    options.runsOnGpu = true;
    options.runsOnSimulator = device == Device::Auto;
    options.target.preferPortable();
    return success();
  }

  GpuSearch search = findGpus();
  options.runsOnGpu = !search.gpus.empty();
  options.runsOnSimulator = !options.runsOnGpu;
  options.whyNoGpu = search.whyNone;
  if (options.runsOnGpu)
    options.target.preferGpu(search.gpus.front().capability);
  if (options.runsOnGpu || device == Device::Auto)
    return success();
  failRun("cannot run on a GPU: " + search.whyNone +
          "; see 'mlir-gpu-lsp doctor'");
  return failure();
}

LogicalResult RunCommand::addWarnings(Input &input, Settings settings,
                                      const RunTarget &target,
                                      ProgramOptions &options) {
  if (failed(disabled.addTo(settings)))
    return failure();
  std::vector<Finding> findings = getDiagnostics(input.document, settings);
  llvm::erase_if(findings, [](const Finding &finding) {
    return finding.severity != Severity::Warning;
  });
  if (findings.empty())
    return success();

  // A `gpu.module` is read whole, also if only some of its kernels run.
  SmallVector<TextRange> code;
  FunctionOpInterface entry = target.function;
  for (Operation *op : findNeededSymbols(entry.getOperation()))
    if (isa<FunctionOpInterface>(op))
      code.push_back(target.chunk->getUnit(op)->getText(op).range);
  for (const Finding &finding : findings)
    if (llvm::any_of(code, [&](TextRange range) {
          return range.contains(finding.range);
        }))
      options.warnings.push_back(toEvent(input, finding));
  return success();
}

ExitStatus RunCommand::use(Program program) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(launcher, saver, words);

  // Once the program runs, it needs its file no more.
  auto onStarted = [&] {
    if (words.empty())
      program.folder->remove();
  };
  ProcessOptions options = {.command = {words.begin(), words.end()},
                            .onStarted = onStarted};
  options.command.push_back(program.path);
  if (format == ReportFormat::Json)
    options.command.push_back("--format=json");
  if (showsTraffic)
    options.command.push_back("--traffic");
  if (device == Device::Ptx)
    options.command.push_back("--cpu-driver=" + cpuDriver);
  else if (device == Device::Gpu)
    options.command.push_back("--gpu-only");
  double seconds = timeout.getNumOccurrences() ? timeout
                   : words.empty()             ? defaultTimeout
                                               : 0;
  if (seconds > 0)
    options.timeout = Seconds(seconds);

  llvm::Expected<ProcessEnd> end = runProcess(options);
  if (!end)
    return failRun(toString(end.takeError()));
  if (end->succeeded())
    return ExitStatus::Success;
  if (end->kind == ProcessEnd::Kind::TimedOut)
    return failRun("the run timed out after " + concat(seconds) + " s");
  // With this status, the program has said what is wrong, if it ever started.
  if (end->kind == ProcessEnd::Kind::Exited && end->code == 1) {
    if (!words.empty())
      printEvent({Event::Kind::Note, "The launcher " + end->describe()}, "",
                 format);
    return ExitStatus::Failure;
  }
  return failRun((words.empty() ? "the program " : "the launcher ") +
                 end->describe());
}

std::unique_ptr<Command> gpulsp::createRunCommand() {
  return std::make_unique<RunCommand>();
}
