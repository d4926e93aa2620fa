//===- SettingsFlags.cpp - --arch, --sink and --disable -------------------===//

#include "server/cli/SettingsFlags.h"
#include "passes/Transforms/Passes.h"
#include "server/cli/Command.h"
#include "server/ide/checks/Codes.h"

using namespace mlir;
using namespace mlir::gpulsp;
namespace cl = llvm::cl;

SettingsFlags::SettingsFlags(cl::SubCommand &sub)
    : arch("arch", cl::sub(sub), cl::value_desc("sm_NN"),
           cl::desc("The GPU architecture, in place of each module's own"),
           cl::init(Target::getDefault().name.str())),
      sink("sink", cl::sub(sub), cl::desc("Which ops a kernel repeats"),
           getSinkPolicyValues(), cl::init(SinkPolicy::Arithmetic)) {}

std::optional<Settings> SettingsFlags::get() const {
  llvm::Expected<const Target &> target = Target::lookup(arch);
  if (!target) {
    fail(ExitStatus::Usage, llvm::toString(target.takeError()));
    return std::nullopt;
  }
  return Settings{.sink = sink,
                  .target = &*target,
                  .isTargetChosen = arch.getNumOccurrences() > 0};
}

DisableFlag::DisableFlag(cl::SubCommand &sub)
    : list("disable", cl::sub(sub), cl::CommaSeparated,
           cl::value_desc("CODE,..."),
           cl::desc("Findings of the checks to leave out")) {}

LogicalResult DisableFlag::addTo(Settings &settings) const {
  for (const std::string &code : *this) {
    llvm::Expected<const Rule &> rule = Rule::lookup(code);
    if (!rule) {
      fail(ExitStatus::Usage, llvm::toString(rule.takeError()));
      return failure();
    }
    settings.disabledCodes.push_back(rule->code);
  }
  return success();
}
