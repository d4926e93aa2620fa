//===- Connection.cpp - JSON-RPC on standard input and output -------------===//

#include "server/lsp/Connection.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LSP/Logging.h"
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <variant>

using namespace mlir;
using namespace mlir::gpulsp;
using llvm::lsp::Logger;

namespace {
struct Unparsable {
  std::string why;
};
struct EndOfInput {};
using Task = llvm::unique_function<void()>;
using Arrival = std::variant<json::Value, Unparsable, Task, EndOfInput>;
} // namespace

struct Connection::Inbox {
  void push(Arrival arrival);
  void read(llvm::lsp::JSONStreamStyle style);
  /// Whether a cancellation of the request `id` is waiting.
  bool hasCancellation(const json::Value &id);

  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<Arrival> arrivals;
  /// The ids that the cancellations in `arrivals` name.
  std::deque<json::Value> cancelled;
};

/// The id that `arrival` cancels, if it is a cancellation.
static const json::Value *getCancelledId(const Arrival &arrival) {
  const auto *message = std::get_if<json::Value>(&arrival);
  const json::Object *object = message ? message->getAsObject() : nullptr;
  if (!object || object->getString("method") != "$/cancelRequest")
    return nullptr;
  const json::Object *params = object->getObject("params");
  return params ? params->get("id") : nullptr;
}

void Connection::Inbox::push(Arrival arrival) {
  {
    std::lock_guard lock(mutex);
    if (const json::Value *id = getCancelledId(arrival))
      cancelled.push_back(*id);
    arrivals.push_back(std::move(arrival));
  }
  arrived.notify_one();
}

bool Connection::Inbox::hasCancellation(const json::Value &id) {
  std::lock_guard lock(mutex);
  return llvm::is_contained(cancelled, id);
}

/// The JSON parser recurses for each level, without a limit.
static bool isNestedTooDeeply(StringRef text) {
  constexpr int maxDepth = 256;
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth <= maxDepth; ++i) {
    char c = text[i];
    depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    for (bool isInString = c == '"'; isInString;) {
      if ((i = text.find('"', i + 1)) == StringRef::npos)
        return false;
      isInString = (i - text.take_front(i).rtrim('\\').size()) % 2;
    }
  }
  return depth > maxDepth;
}

void Connection::Inbox::read(llvm::lsp::JSONStreamStyle style) {
  llvm::lsp::JSONTransportInputOverFile input(stdin, style);
  while (!input.isEndOfInput() && !input.hasError()) {
    std::string text;
    if (failed(input.readMessage(text)) || StringRef(text).trim().empty())
      continue;
    Logger::debug("<<< {0}\n", text);
    if (!json::isUTF8(text))
      text = json::fixUTF8(text);
    if (isNestedTooDeeply(text))
      push(Unparsable{"the message is nested too deeply"});
    else if (llvm::Expected<json::Value> message = json::parse(text))
      push(std::move(*message));
    else
      push(Unparsable{llvm::toString(message.takeError())});
  }
  push(EndOfInput());
}

Connection::Connection(llvm::lsp::JSONStreamStyle style, bool isPretty)
    : inbox(std::make_shared<Inbox>()), isPretty(isPretty) {
  std::thread([inbox = inbox, style] { inbox->read(style); }).detach();
}

void Connection::post(Task task) { inbox->push(std::move(task)); }

void Connection::stop() {
  {
    std::lock_guard lock(inbox->mutex);
    inbox->arrivals.push_front(EndOfInput());
  }
  inbox->arrived.notify_one();
}

void Connection::handleResponse(json::Object &message) {
  int64_t id = message.getInteger("id").value_or(0);
  auto call = id > 0 && id < nextCallId ? calls.find(id) : calls.end();
  if (call == calls.end())
    return;
  ResponseHandler handler = std::move(call->second);
  calls.erase(call);
  if (const json::Object *error = message.getObject("error"))
    handler(llvm::createStringError(
        error->getString("message").value_or("it failed")));
  else
    handler(std::move(message["result"]));
}

std::optional<Incoming> Connection::decode(json::Value message) {
  json::Object *object = message.getAsObject();
  json::Value *id = object ? object->get("id") : nullptr;
  // Answering a response, however malformed, could end a request of the client
  // that has the same id.
  if (id && !object->get("method")) {
    handleResponse(*object);
    return std::nullopt;
  }
  std::optional<StringRef> method =
      object ? object->getString("method") : std::nullopt;
  bool hasValidId = id && (id->getAsInteger() || id->getAsString());
  if (!method || (id && !hasValidId)) {
    replyError(hasValidId ? *id : nullptr, ErrorCode::InvalidRequest,
               "not a request or a notification");
    return std::nullopt;
  }

  Incoming incoming = {method->str()};
  if (id) {
    incoming.id = *id;
    incoming.isCancelled = inbox->hasCancellation(*id);
  }
  if (json::Object *params = object->getObject("params"))
    incoming.params = std::move(*params);
  Logger::info("<-- {0}", incoming.method);
  return incoming;
}

std::optional<Incoming>
Connection::receive(function_ref<void()> beforeWaiting) {
  for (;;) {
    std::unique_lock lock(inbox->mutex);
    if (inbox->arrivals.empty()) {
      lock.unlock();
      beforeWaiting();
      lock.lock();
      inbox->arrived.wait(lock, [&] { return !inbox->arrivals.empty(); });
    }
    Arrival arrival = std::move(inbox->arrivals.front());
    inbox->arrivals.pop_front();
    if (getCancelledId(arrival))
      inbox->cancelled.pop_front();
    lock.unlock();

    if (std::holds_alternative<EndOfInput>(arrival))
      return std::nullopt;
    if (auto *task = std::get_if<Task>(&arrival))
      (*task)();
    else if (auto *unparsable = std::get_if<Unparsable>(&arrival))
      replyError(nullptr, ErrorCode::ParseError, unparsable->why);
    else if (std::optional<Incoming> incoming =
                 decode(std::move(std::get<json::Value>(arrival))))
      return incoming;
  }
}

void Connection::send(JsonWriter members) {
  outgoing.clear();
  llvm::raw_string_ostream stream(outgoing);
  // json::OStream writes a byte at a time.
  stream.SetBufferSize(16 << 10);
  json::OStream out(stream);
  out.object([&] {
    out.attribute("jsonrpc", "2.0");
    members(out);
  });
  stream.flush();
  if (isPretty)
    outgoing = llvm::formatv("{0:2}\n", llvm::cantFail(json::parse(outgoing)));
  Logger::debug(">>> {0}\n", outgoing);
  llvm::outs() << "Content-Length: " << outgoing.size() << "\r\n\r\n"
               << outgoing;
  llvm::outs().flush();
  if (llvm::outs().has_error()) {
    llvm::outs().clear_error();
    stop();
  }
}

static void writeMember(json::OStream &out, StringRef key, JsonWriter value) {
  out.attributeBegin(key);
  value(out);
  out.attributeEnd();
}

void Connection::reply(const json::Value &id, JsonWriter result) {
  send([&](json::OStream &out) {
    out.attribute("id", id);
    writeMember(out, "result", result);
  });
}

void Connection::replyError(const json::Value &id, ErrorCode code,
                            const Twine &message) {
  send([&](json::OStream &out) {
    out.attribute("id", id);
    out.attributeObject("error", [&] {
      out.attribute("code", static_cast<int>(code));
      out.attribute("message", message.str());
    });
  });
}

void Connection::notifyWith(StringRef method, JsonWriter params) {
  send([&](json::OStream &out) {
    out.attribute("method", method);
    writeMember(out, "params", params);
  });
}

void Connection::notify(StringRef method, const json::Value &params) {
  notifyWith(method, [&](json::OStream &out) { out.value(params); });
}

void Connection::callWith(StringRef method, JsonWriter params,
                          ResponseHandler handler) {
  int64_t id = nextCallId++;
  if (handler)
    calls[id] = std::move(handler);
  send([&](json::OStream &out) {
    out.attribute("id", id);
    out.attribute("method", method);
    if (params)
      writeMember(out, "params", params);
  });
}

void Connection::call(StringRef method, const json::Value &params,
                      ResponseHandler handler) {
  auto write = [&](json::OStream &out) { out.value(params); };
  callWith(method, params.getAsNull() ? JsonWriter() : JsonWriter(write),
           std::move(handler));
}
