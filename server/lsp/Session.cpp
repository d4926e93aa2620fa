//===- Session.cpp - What the features of a server share ------------------===//

#include "server/lsp/Session.h"
#include "server/document/Guard.h"
#include "server/ide/NearestKernel.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

json::Object gpulsp::makePlace(const json::Value &uri,
                               const json::Value &range) {
  return json::Object{{"textDocument", json::Object{{"uri", uri}}},
                      {"range", range}};
}

FileRequest FileRequest::toNearest(function_ref<bool(Operation *)> isWanted) {
  Offset cursor = params.getBoolean("nearest") == true
                      ? findNearestKernel(query, isWanted)
                      : query.cursor;
  return {
      session,          file,   Query(query.document, query.settings, cursor),
      {cursor, cursor}, params, reply};
}

void Session::onRequest(StringRef method, RequestHandler handler) {
  requestHandlers[method] = std::move(handler);
}

void Session::onFileRequest(StringRef method, FileHandler handler) {
  onRequest(method, [this, handler = std::move(handler)](json::Object &params,
                                                         Reply &reply) {
    handleFileRequest(params, reply, handler);
  });
}

void Session::onPlaceRequest(StringRef method, FileHandler handler) {
  onFileRequest(method, [handler = std::move(handler)](FileRequest &request) {
    if (!request.params.get("position") && !request.params.get("range"))
      return request.reply.fail("expected a position or a range",
                                ErrorCode::InvalidParams);
    handler(request);
  });
}

void Session::onCommand(StringRef name, FileHandler handler) {
  commandHandlers[name] = std::move(handler);
}

void Session::onNotification(StringRef method, NotificationHandler handler) {
  notificationHandlers[method].push_back(std::move(handler));
}

static std::optional<StringRef> getUri(const json::Object &params) {
  const json::Object *document = params.getObject("textDocument");
  return document ? document->getString("uri") : std::nullopt;
}

OpenFile *Session::findFile(const json::Object &params) {
  auto found = files.find(getUri(params).value_or(""));
  return found == files.end() ? nullptr : found->second.get();
}

void Session::release(OpenFile &file) {
  for (const std::unique_ptr<Feature> &feature : features)
    feature->willClose(file);
}

void Session::handleFileRequest(const json::Object &params, Reply &reply,
                                function_ref<void(FileRequest &)> handler) {
  if (!getUri(params))
    return reply.fail("expected textDocument.uri", ErrorCode::InvalidParams);
  OpenFile *file = findFile(params);
  if (!file)
    return reply.send(nullptr);

  std::optional<TextRange> range = TextRange();
  if (const json::Value *position = params.get("position")) {
    std::optional<Offset> cursor = file->readPosition(position);
    range = cursor ? std::optional(TextRange{*cursor, *cursor}) : std::nullopt;
  } else if (const json::Value *written = params.get("range")) {
    range = file->readRange(written);
  }
  if (!range)
    return reply.fail("malformed position or range", ErrorCode::InvalidParams);
  std::optional<int64_t> version =
      params.getObject("textDocument")->getInteger("version");
  if (const json::Value *position = params.get("position");
      position && version && version != file->version) {
    auto [cursor, fate] = file->follow(*position, *version);
    bool isLenient = params.getBoolean("follow") == true;
    if (fate >
        (isLenient ? EditHistory::Fate::Retyped : EditHistory::Fate::Kept))
      return reply.fail(isLenient
                            ? "the launch is no longer there"
                            : "the text has changed since this was offered",
                        ErrorCode::ContentModified);
    range = {cursor, cursor};
  }

  file->document.update();
  FileRequest request = {
      *this,  *file,  Query(file->document, settings, range->begin),
      *range, params, reply};
  if (runGuarded([&] { handler(request); }))
    return;
  file->document.dropIR();
  if (reply.isPending())
    reply.fail("MLIR crashed on this request", ErrorCode::InternalError);
}

const json::Value *Session::getCapability(StringRef path) const {
  const json::Object *parent = &clientCapabilities;
  const json::Value *value = nullptr;
  for (StringRef key : llvm::split(path, '.')) {
    value = parent ? parent->get(key) : nullptr;
    parent = value ? value->getAsObject() : nullptr;
  }
  return value;
}

bool Session::supports(StringRef path) const {
  const json::Value *value = getCapability(path);
  return value && !value->getAsNull() && value->getAsBoolean().value_or(true);
}

bool Session::supports(StringRef path, StringRef item) const {
  const json::Value *value = getCapability(path);
  const json::Array *list = value ? value->getAsArray() : nullptr;
  return list && llvm::is_contained(*list, json::Value(item));
}

bool Session::declines(StringRef path) const {
  const json::Value *value = getCapability(path);
  return value && value->getAsBoolean() == false;
}

MarkupKind Session::getMarkupKind(StringRef path) const {
  const json::Value *value = getCapability(path);
  const json::Array *list = value ? value->getAsArray() : nullptr;
  // mlir-lsp-server sends Markdown to a client that says nothing.
  return !list || list->empty() || list->front() == "markdown"
             ? MarkupKind::Markdown
             : MarkupKind::PlainText;
}

void Session::showMessage(MessageType type, const Twine &message) {
  connection.notify("window/showMessage",
                    json::Object{{"type", static_cast<int>(type)},
                                 {"message", message.str()}});
}

void Session::showDocument(const std::string &uri, StringRef what) {
  auto tellWhere = [this, uri, what] {
    showMessage(MessageType::Info, what + " is in " + uri);
  };
  if (declines("window.showDocument.support"))
    return tellWhere();
  connection.call(
      "window/showDocument", json::Object{{"uri", uri}, {"takeFocus", false}},
      [tellWhere](llvm::Expected<json::Value> result) {
        std::optional<json::Value> value =
            llvm::expectedToOptional(std::move(result));
        const json::Object *response = value ? value->getAsObject() : nullptr;
        if (!response || response->getBoolean("success") != true)
          tellWhere();
      });
}

void Session::requestRefresh(StringRef what) {
  if (supports(("workspace." + what + ".refreshSupport").str()))
    connection.call(("workspace/" + what + "/refresh").str(), nullptr);
}
