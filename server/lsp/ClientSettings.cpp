//===- ClientSettings.cpp - The settings under mlir-gpu -------------------===//

#include "server/lsp/ClientSettings.h"
#include "server/ide/checks/Codes.h"

using namespace mlir;
using namespace mlir::gpulsp;
namespace json = llvm::json;

static llvm::Error expected(StringRef what) {
  return llvm::createStringError("expected " + what);
}

static llvm::Error setSink(Settings &settings, const json::Value &value) {
  for (auto [policy, name, description] : sinkPolicyNames) {
    if (value.getAsString() == name) {
      settings.sink = policy;
      return llvm::Error::success();
    }
  }
  return expected(R"("arithmetic", "upstream" or "none")");
}

static llvm::Error setTarget(Settings &settings, const json::Value &value) {
  if (value == "")
    return llvm::Error::success();
  llvm::Expected<const Target &> target =
      Target::lookup(value.getAsString().value_or(""));
  if (!target)
    return target.takeError();
  settings.target = &*target;
  settings.isTargetChosen = true;
  return llvm::Error::success();
}

static llvm::Error setDisabledCodes(Settings &settings,
                                    const json::Value &value) {
  if (!value.getAsArray())
    return expected("a list of codes");
  std::vector<StringRef> codes;
  for (const json::Value &code : *value.getAsArray()) {
    llvm::Expected<const Rule &> rule =
        Rule::lookup(code.getAsString().value_or(""));
    if (!rule)
      return rule.takeError();
    codes.push_back(rule->code);
  }
  settings.disabledCodes = std::move(codes);
  return llvm::Error::success();
}

bool ClientSettings::isDevice(StringRef name) {
  return llvm::is_contained({"auto", "gpu", "sim"}, name);
}

llvm::Error ClientSettings::set(StringRef name, const json::Value &value) {
  if (name == "sink")
    return setSink(*this, value);
  if (name == "arch")
    return setTarget(*this, value);
  if (name == "disabledChecks")
    return setDisabledCodes(*this, value);
  if (name == "reportInputs") {
    if (!value.getAsBoolean())
      return expected("true or false");
    reportsInputs = *value.getAsBoolean();
  } else if (name == "runOn") {
    if (!isDevice(value.getAsString().value_or("")))
      return expected(R"("auto", "gpu" or "sim")");
    runOn = *value.getAsString();
  } else if (name == "timeout") {
    if (value.getAsNumber().value_or(-1) < 0)
      return expected("a number of seconds");
    timeout = Seconds(*value.getAsNumber());
  } else if (name == "passes" || name == "launcher") {
    if (!value.getAsString())
      return expected("a string");
    (name == "passes" ? passes : launcher) = *value.getAsString();
  }
  return llvm::Error::success();
}

std::vector<std::string> ClientSettings::getFlags() const {
  std::vector<std::string> flags;
  for (auto [policy, name, description] : sinkPolicyNames)
    if (policy == sink)
      flags.push_back(("--sink=" + name).str());
  if (isTargetChosen)
    flags.push_back(("--arch=" + target->name).str());
  return flags;
}
