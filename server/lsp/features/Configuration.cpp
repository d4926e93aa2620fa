//===- Configuration.cpp - Settings from the client -----------------------===//
//
// The command line's flags are overridden by `initializationOptions`, and those
// by what the workspace has under `mlir-gpu`.
//
//===----------------------------------------------------------------------===//

#include "server/lsp/features/Features.h"

using namespace mlir;
using namespace mlir::gpulsp;

static constexpr StringLiteral section = "mlir-gpu";
static constexpr StringLiteral didChangeMethod =
    "workspace/didChangeConfiguration";

/// Takes `{"sink": ...}`, `{"mlir-gpu": {"sink": ...}}` and `{"mlir-gpu.sink":
/// ...}` alike.
static void merge(const json::Value *from, json::Object &into) {
  const json::Object *object = from ? from->getAsObject() : nullptr;
  if (!object)
    return;
  for (const auto &[key, value] : *object) {
    StringRef name = key;
    if (name.consume_front(section))
      name.consume_front(".");
    if (!name.empty() && !value.getAsNull())
      into[name.str()] = value;
  }
  merge(object->get(section), into);
}

namespace {

class Configuration : public Feature {
public:
  explicit Configuration(Session &session)
      : session(session), flags(session.settings) {}

  void start(const json::Value *initializationOptions);

private:
  /// Returns false if the client cannot be asked.
  bool pull();
  /// Some clients tell of changes only if they are asked to.
  void subscribe();
  void apply(const json::Value *workspace);

  Session &session;
  ClientSettings flags;
  json::Object initial, applied;
};

} // namespace

void Configuration::start(const json::Value *initializationOptions) {
  merge(initializationOptions, initial);
  apply(nullptr);
  session.onRequest("mlir-gpu/target", [this](json::Object &, Reply &reply) {
    reply.send(json::Object{{"arch", session.settings.target->name}});
  });
  session.onNotification("initialized", [this](json::Object &) {
    if (pull())
      subscribe();
  });
  session.onNotification(didChangeMethod, [this](json::Object &params) {
    if (!pull())
      apply(params.get("settings"));
  });
}

bool Configuration::pull() {
  if (!session.supports("workspace.configuration"))
    return false;
  session.connection.call(
      "workspace/configuration",
      json::Object{{"items", json::Array{json::Object{{"section", section}}}}},
      [this](llvm::Expected<json::Value> result) {
        if (!result)
          return llvm::consumeError(result.takeError());
        if (const json::Array *items = result->getAsArray();
            items && !items->empty())
          apply(&items->front());
      });
  return true;
}

void Configuration::subscribe() {
  if (session.supports("workspace.didChangeConfiguration.dynamicRegistration"))
    session.connection.call(
        "client/registerCapability",
        json::Object{{"registrations",
                      json::Array{json::Object{{"id", section},
                                               {"method", didChangeMethod}}}}});
}

void Configuration::apply(const json::Value *workspace) {
  json::Object all = initial;
  merge(workspace, all);
  if (all == applied)
    return;
  applied = std::move(all);
  Settings before = std::exchange(session.settings, flags);
  for (const auto &[name, value] : applied)
    if (llvm::Error error = session.settings.set(name, value))
      session.showMessage(Session::MessageType::Warning,
                          section + "." + StringRef(name) + " is ignored: " +
                              llvm::toString(std::move(error)));
  if (before == session.settings)
    return;

  for (const auto &entry : session.files) {
    entry.second->document.forgetChecks();
    entry.second->isDirty = true;
  }
  if (!session.files.empty())
    session.requestRefresh("codeLens");
}

void gpulsp::serveConfiguration(Session &session,
                                const json::Value *initializationOptions) {
  session.addFeature<Configuration>().start(initializationOptions);
}
