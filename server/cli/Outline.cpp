//===- Outline.cpp - mlir-gpu-lsp outline ---------------------------------===//

#include "server/ide/outline/Outline.h"
#include "server/cli/Input.h"
#include "server/cli/ReplaceFile.h"
#include "server/cli/SettingsFlags.h"
#include "server/ide/Diagnostics.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace mlir::gpulsp;
namespace cl = llvm::cl;

namespace {

class Outline : public Command {
public:
  Outline() : Command("outline", "Turn gpu.launch ops into kernels") {}

  ExitStatus run(const DialectRegistry &registry) override;

private:
  cl::opt<std::string> path{cl::Positional, cl::sub(sub), cl::Required,
                            cl::desc("FILE")};
  cl::opt<unsigned> line{"line", cl::sub(sub), cl::value_desc("N"),
                         cl::desc("Only the launch on this line")};
  cl::opt<bool> inPlace{"i", cl::sub(sub),
                        cl::desc("Replace the file, and print nothing")};
  SettingsFlags settingsFlags{sub};
};

} // namespace

ExitStatus Outline::run(const DialectRegistry &registry) {
  if (inPlace && path == "-")
    return fail(ExitStatus::Usage, "-i needs a file, not standard input");
  std::optional<Settings> settings = settingsFlags.get();
  std::unique_ptr<Input> input =
      settings ? Input::open(registry, path) : nullptr;
  if (!input)
    return ExitStatus::Usage;
  if (input->reportReadErrors())
    return ExitStatus::Failure;

  const Document &document = input->document;
  Outlining outlining;
  TextRange outlined = {0, document.getBuffer().size()};
  if (line.getNumOccurrences()) {
    Query query(document, *settings, input->getLineStart(line));
    gpu::LaunchOp launch = input->findLaunch(query, line);
    if (!launch)
      return input->reportNoLaunch(query, line);
    outlined = query.chunk->getUnit(launch)->getText(launch).range;
    outlining = outlineLaunch(document, *query.chunk, launch, settings->sink);
  } else {
    outlining = outlineAllLaunches(document, settings->sink);
  }
  // These are as true of the kernel as of the launch, so they stop nothing.
  for (const Finding &error : getErrors(input->document, *settings))
    if (outlined.contains(error.range))
      input->print(llvm::errs(), error);
  for (Finding &refusal : outlining.refusals) {
    refusal.severity = Severity::Error;
    input->print(llvm::errs(), refusal);
  }
  if (!outlining.refusals.empty())
    return ExitStatus::Failure;

  std::string text = applyEdits(document.getText(), outlining.edits);
  llvm::BuryPointer(std::move(input));
  if (!inPlace)
    llvm::outs() << text;
  else if (!outlining.edits.empty())
    if (llvm::Error error = replaceFile(path, text))
      return fail(ExitStatus::Usage, "cannot write " + path + ": " +
                                         llvm::toString(std::move(error)));
  return ExitStatus::Success;
}

std::unique_ptr<Command> gpulsp::createOutlineCommand() {
  return std::make_unique<Outline>();
}
