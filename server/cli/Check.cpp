//===- Check.cpp - mlir-gpu-lsp check -------------------------------------===//

#include "server/cli/Input.h"
#include "server/cli/Sarif.h"
#include "server/cli/SettingsFlags.h"
#include "server/ide/Diagnostics.h"
#include "llvm/Support/BuryPointer.h"
#include <nlohmann/json.hpp>

using namespace mlir;
using namespace mlir::gpulsp;
namespace cl = llvm::cl;

static nlohmann::ordered_json toJson(const Input &input,
                                     const Finding &finding) {
  auto [line, column] = input.locate(finding.range.begin);
  return {{"file", input.name},
          {"line", line},
          {"column", column},
          {"severity", getName(finding.severity).str()},
          {"code", finding.code.str()},
          {"message", finding.message}};
}

namespace {

class Check : public Command {
public:
  Check() : Command("check", "Print the findings in files") {}

  ExitStatus run(const DialectRegistry &registry) override;

private:
  enum class Format : uint8_t { Text, Json, Sarif };

  cl::list<std::string> paths{cl::Positional, cl::sub(sub), cl::OneOrMore,
                              cl::desc("FILE...")};
  cl::opt<Format> format{
      "format", cl::sub(sub), cl::desc("How to print the findings"),
      cl::init(Format::Text),
      cl::values(clEnumValN(Format::Text, "text", "a line each (default)"),
                 clEnumValN(Format::Json, "json", "an array of objects"),
                 clEnumValN(Format::Sarif, "sarif", "a SARIF 2.1.0 log"))};
  DisableFlag disabled{sub};
  cl::opt<bool> reportInputs{
      "report-inputs", cl::sub(sub),
      cl::desc(
          "Report function arguments and buffers that a kernel takes, too")};
  SettingsFlags settingsFlags{sub};
};

} // namespace

ExitStatus Check::run(const DialectRegistry &registry) {
  std::optional<Settings> settings = settingsFlags.get();
  if (!settings || failed(disabled.addTo(*settings)))
    return ExitStatus::Usage;
  settings->reportsInputs = reportInputs;

  ExitStatus status = ExitStatus::Success;
  auto report = nlohmann::ordered_json::array();
  SarifLog log;
  for (const std::string &path : paths) {
    std::unique_ptr<Input> input = Input::open(registry, path);
    if (!input) {
      status = ExitStatus::Usage;
      continue;
    }
    for (const Finding &finding : getDiagnostics(input->document, *settings)) {
      if (finding.severity == Severity::Error)
        status = std::max(status, ExitStatus::Failure);
      if (format == Format::Text)
        input->print(llvm::outs(), finding);
      else if (format == Format::Json)
        report.push_back(toJson(*input, finding));
      else
        log.add(*input, finding);
    }
    if (&path == &*std::prev(paths.end()))
      llvm::BuryPointer(std::move(input));
  }
  if (format == Format::Sarif)
    report = std::move(log).finish(status != ExitStatus::Usage);
  if (format != Format::Text)
    llvm::outs() << report.dump(2, ' ', /*ensure_ascii=*/false,
                                nlohmann::json::error_handler_t::replace)
                 << '\n';
  return status;
}

std::unique_ptr<Command> gpulsp::createCheckCommand() {
  return std::make_unique<Check>();
}
