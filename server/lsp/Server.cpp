//===- Server.cpp - The language server's life and main loop --------------===//

#include "server/lsp/Server.h"
#include "server/document/Guard.h"
#include "server/ide/Diagnostics.h"
#include "server/lsp/Termination.h"
#include "server/lsp/features/Features.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/LSP/Logging.h"

using namespace mlir;
using namespace mlir::gpulsp;
using llvm::lsp::Logger;

namespace {

class Server {
public:
  Server(const DialectRegistry &registry, const ServerOptions &options);
  LogicalResult run();

private:
  enum class Phase : uint8_t { Starting, Serving, ShutDown };

  void meetClient(json::Object &params);
  void initialize(json::Object &params, Reply &reply);
  void executeCommand(json::Object &params, Reply &reply);
  void handleRequest(Incoming &request);
  void handleNotification(StringRef method, json::Object &params);
  /// Tells the client what follows from the edits so far.
  void flush();
  void publishDiagnostics(OpenFile &file);

  Connection connection;
  Termination termination;
  Session session;
  /// The input is a lit test's script, whose output must not depend on how
  /// fast it is read, nor on the process id that it names.
  bool isScripted;
  Phase phase = Phase::Starting;
};

} // namespace

Server::Server(const DialectRegistry &registry, const ServerOptions &options)
    : connection(options.isDelimited ? llvm::lsp::JSONStreamStyle::Delimited
                                     : llvm::lsp::JSONStreamStyle::Standard,
                 options.isPretty),
      termination([this] { connection.stop(); }),
      session(registry, connection, options.settings),
      isScripted(options.isDelimited) {
  session.childFlags = options.childFlags;
  session.onRequest("initialize", [this](json::Object &params, Reply &reply) {
    initialize(params, reply);
  });
  session.onRequest("shutdown", [this](json::Object &, Reply &reply) {
    phase = Phase::ShutDown;
    for (const auto &entry : session.files)
      session.release(*entry.second);
    // Helix kills the server as soon as it has this answer.
    session.previewFolder.remove();
    reply.send(nullptr);
  });
  session.onRequest("workspace/executeCommand",
                    [this](json::Object &params, Reply &reply) {
                      executeCommand(params, reply);
                    });
}

void Server::meetClient(json::Object &params) {
  if (json::Object *capabilities = params.getObject("capabilities"))
    session.clientCapabilities = std::move(*capabilities);
  if (session.supports("general.positionEncodings", "utf-8"))
    session.format.encoding = Encoding::Utf8;
  session.format.hasVersionedEdits =
      session.supports("workspace.workspaceEdit.documentChanges");
  session.format.hasRelatedInformation =
      !session.declines("textDocument.publishDiagnostics.relatedInformation");
  if (std::optional<int64_t> client = params.getInteger("processId");
      client && !isScripted)
    termination.watchProcess(*client);
}

void Server::initialize(json::Object &params, Reply &reply) {
  phase = Phase::Serving;
  meetClient(params);
  for (auto *serve : allFeatures)
    serve(session);
  SmallVector<StringRef> commands(session.commandHandlers.keys());
  llvm::sort(commands);
  json::Object &capabilities = session.serverCapabilities;
  capabilities["positionEncoding"] =
      session.format.encoding == Encoding::Utf8 ? "utf-8" : "utf-16";
  capabilities["executeCommandProvider"] =
      json::Object{{"commands", json::Array(commands)}};
  reply.send(
      json::Object{{"capabilities", std::move(capabilities)},
                   {"serverInfo", json::Object{{"name", "mlir-gpu-lsp"},
                                               {"version", GPULSP_VERSION}}}});
  serveConfiguration(session, params.get("initializationOptions"));
}

void Server::executeCommand(json::Object &params, Reply &reply) {
  StringRef name = params.getString("command").value_or("");
  auto handler = session.commandHandlers.find(name);
  if (handler == session.commandHandlers.end())
    return reply.fail("unknown command '" + name + "'",
                      ErrorCode::InvalidParams);
  const json::Array *arguments = params.getArray("arguments");
  const json::Object *place = arguments && !arguments->empty()
                                  ? arguments->front().getAsObject()
                                  : nullptr;
  if (!place || !session.findFile(*place))
    return reply.fail(name + " takes {textDocument, position} of an open file",
                      ErrorCode::InvalidParams);
  session.handleFileRequest(*place, reply, handler->second);
}

void Server::handleRequest(Incoming &request) {
  Reply reply(connection, std::move(*request.id));
  bool isInitialize = request.method == "initialize";
  if (phase == Phase::Starting && !isInitialize)
    return reply.fail("the server is not initialized",
                      ErrorCode::ServerNotInitialized);
  if (phase == Phase::ShutDown || (phase == Phase::Serving && isInitialize))
    return reply.fail(isInitialize ? "the server is initialized already"
                                   : "the server is shut down",
                      ErrorCode::InvalidRequest);
  if (request.isCancelled)
    return reply.fail("cancelled", ErrorCode::RequestCancelled);
  auto handler = session.requestHandlers.find(request.method);
  if (handler == session.requestHandlers.end())
    return reply.fail("method not found: " + request.method,
                      ErrorCode::MethodNotFound);
  flush();
  handler->second(request.params, reply);
}

void Server::handleNotification(StringRef method, json::Object &params) {
  auto handlers = session.notificationHandlers.find(method);
  if (phase == Phase::Serving && handlers != session.notificationHandlers.end())
    for (const Session::NotificationHandler &handler : handlers->second)
      handler(params);
}

void Server::publishDiagnostics(OpenFile &file) {
  std::vector<Finding> &findings = file.diagnostics;
  findings = getDiagnostics(file.document, session.settings, file.focus);
  for (const std::unique_ptr<Feature> &feature : session.features)
    feature->addFindings(file, findings);
  connection.notifyWith("textDocument/publishDiagnostics",
                        [&](json::OStream &out) {
                          out.object([&] {
                            out.attribute("uri", StringRef(file.uri));
                            out.attribute("version", file.version);
                            out.attributeArray("diagnostics", [&] {
                              for (const Finding &finding : findings)
                                file.writeDiagnostic(out, finding);
                            });
                          });
                        });
}

void Server::flush() {
  if (phase != Phase::Serving)
    return;
  for (const auto &entry : session.files) {
    OpenFile &file = *entry.second;
    if (!std::exchange(file.isDirty, false))
      continue;
    publishDiagnostics(file);
    if (!runGuarded([&] {
          for (const std::unique_ptr<Feature> &feature : session.features)
            feature->didUpdate(file);
        }))
      file.document.dropIR();
  }
}

LogicalResult Server::run() {
  // Edits only change the text. They are parsed when no more are waiting, or
  // when a request needs them to be.
  while (std::optional<Incoming> message =
             connection.receive([this] { flush(); })) {
    if (message->id) {
      handleRequest(*message);
    } else if (message->method == "exit") {
      break;
    } else {
      handleNotification(message->method, message->params);
      if (isScripted)
        flush();
    }
  }
  session.features.clear();
  // Freeing a large file's IR takes longer than the editor waits.
  for (auto &entry : session.files)
    llvm::BuryPointer(std::move(entry.second));
  return success(phase == Phase::ShutDown);
}

LogicalResult gpulsp::runServer(const DialectRegistry &registry,
                                const ServerOptions &options) {
  using LogLevel = ServerOptions::LogLevel;
  Logger::setLogLevel(
      options.logLevel == LogLevel::Verbose ? Logger::Level::Debug
      : options.logLevel == LogLevel::Info  ? Logger::Level::Info
                                            : Logger::Level::Error);
  return Server(registry, options).run();
}
