//===- RobustnessTest.cpp - Odd files and odd clients ---------------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <csignal>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir::gpulsp::test;
using namespace testing;

TEST(Robustness, CountsColumnsAsTheClientDoes) {
  std::string text = readCase("lsp-utf16-columns");
  Client client;
  client.open(uri, text);
  EXPECT_EQ(client.slice(uri, client.getDiagnostics(uri).at(0)["range"]),
            "%zz");
  client.edit(uri, "%zz, %a", "%a, %a");
  EXPECT_EQ(client.getDiagnostics(uri).size(), 0U);

  Client bytes(
      {.capabilities = {
           {"general", {{"positionEncodings", {"utf-8", "utf-16"}}}}}});
  EXPECT_EQ(bytes.initializeResult["capabilities"]["positionEncoding"],
            "utf-8");
  bytes.open(uri, text);
  size_t error = text.rfind("%zz");
  EXPECT_EQ(bytes.getDiagnostics(uri).at(0)["range"]["start"]["character"],
            error - text.rfind('\n', error) - 1);
}

TEST(Robustness, TakesAnyLineEndingAndAnyUri) {
  Client client;
  int number = 0;
  for (const char *scheme :
       {"untitled:Untitled-", "git:/a.mlir?%7B%22ref%22%7D",
        "file:///c%3A/%C3%A9%20"}) {
    for (const char *ending : {"\n", "\r\n", "\r"}) {
      std::string own = scheme + std::to_string(++number),
                  text = "\xEF\xBB\xBF";
      for (const char *line :
           {"// a", "func.func @f() {", "\treturn %x : i32", "}"})
        text += line + std::string(line[0] == '}' ? "" : ending);
      client.open(own, text);
      EXPECT_EQ(client.getDiagnostics(own).at(0)["range"]["start"],
                (Json{{"line", 2}, {"character", 8}}));
      client.edit(own, " %x : i32", "");
      EXPECT_EQ(client.getDiagnostics(own).size(), 0U);
    }
  }
}

TEST(Robustness, TakesAMegabyteLineAndInvalidUtf8) {
  Client client;
  client.open(uri, "func.func private @f() attributes {a = \"" +
                       std::string(1 << 21, 'x') + "\"} oops");
  EXPECT_EQ(client.slice(uri, client.getDiagnostics(uri).at(0)["range"]),
            "oops");
  client.sendRaw(
      R"({"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":)"
      "{\"uri\":\"x:y\",\"version\":1,\"text\":\"// \xFF\\nfunc.func private "
      "@f()\"}}}");
  EXPECT_EQ(
      client.await("textDocument/publishDiagnostics")["diagnostics"].size(),
      0U);
}

TEST(Robustness, AnswersMalformedMessagesWithAnError) {
  Client client;
  client.open(uri, "");
  for (const auto &[body, code] :
       {std::pair<std::string, int>("{\"id\": 1,", -32700),
        {std::string(3000000, '['), -32700},
        {"[1]", -32600},
        {R"({"id": null, "method": "shutdown"})", -32600},
        {R"({"id": [1], "method": "shutdown"})", -32600},
        {"{\"method\": 3}", -32600}}) {
    client.sendRaw(body);
    EXPECT_EQ(client.awaitResponse(nullptr)["error"]["code"], code);
  }
  for (const char *method : {"no/such", "$/such"})
    EXPECT_EQ(client.tryRequest(method)["error"]["code"], -32601);
  EXPECT_EQ(client.tryRequest("textDocument/hover")["error"]["code"], -32602);
  EXPECT_EQ(
      client.tryRequest("textDocument/hover",
                        {{"textDocument", {{"uri", uri}}}})["error"]["code"],
      -32602);
  Json place = client.at(uri, "");
  place["position"]["line"] = "first";
  EXPECT_EQ(client.tryRequest("textDocument/hover", place)["error"]["code"],
            -32602);
  place["position"]["line"] = 99;
  EXPECT_EQ(client.request("textDocument/hover", place), nullptr);
  client.notify("textDocument/didChange",
                {{"textDocument", {{"uri", uri}}}, {"contentChanges", {1}}});
  EXPECT_EQ(client.finish(), 0);
}

TEST(Robustness, TakesEitherKindOfIdAndOtherHeaders) {
  Client client;
  for (const Json &id : {Json("7"), Json(7), Json(""), Json(0), Json(-1)}) {
    client.sendRaw(
        Json{{"id", id}, {"method", "workspace/symbol"}}.dump(),
        "Content-Type: application/vscode-jsonrpc; charset=utf8\r\n");
    EXPECT_EQ(client.awaitResponse(id)["result"], Json::array());
  }
}

TEST(Robustness, NeverAnswersAResponseOrANotification) {
  Client client;
  client.sendRaw(R"({"jsonrpc": "2.0", "id": 50})");
  client.sendRaw(R"({"jsonrpc": "2.0", "id": null, "error": {}})");
  client.notify("$/setTrace", {{"value", "off"}});
  client.notify("$/cancelRequest");
  client.request("workspace/symbol");
  EXPECT_THAT(client.getUnclaimed(), IsEmpty());
}

TEST(Robustness, TakesAPositionPastTheEndAsTheEnd) {
  for (Json far : {Json(99), Json(0x7FFFFFFF), Json(0xFFFFFFFFU),
                   Json(1ULL << 32), Json(~0ULL), Json(1.8e300)}) {
    Client client;
    client.open(uri, "module { oops\r\n} oops\n\noops");
    auto erase = [](int line, int column, const Json &end) {
      return Json{
          {"range",
           {{"start", {{"line", line}, {"character", column}}}, {"end", end}}},
          {"text", ""}};
    };
    client.notify("textDocument/didChange",
                  {{"textDocument", {{"uri", uri}, {"version", 9}}},
                   {"contentChanges",
                    {erase(0, 8, {{"line", 0}, {"character", far}}),
                     erase(1, 1, {{"line", far}, {"character", 0}})}}});
    Json symbols =
        client.request("textDocument/documentSymbol", client.at(uri, ""));
    EXPECT_EQ(symbols.at(0)["location"]["range"]["end"],
              (Json{{"line", 1}, {"character", 1}}))
        << far;
    EXPECT_THAT(client.getUnclaimed().back()["params"]["diagnostics"],
                IsEmpty())
        << far;
  }
}

TEST(Robustness, SaysThatAFileIsClosed) {
  Client client;
  client.open(uri, readCase("constants-become-arguments"));
  Json lenses = client.request("textDocument/codeLens", client.at(uri, ""));
  client.notify("textDocument/didClose", client.at(uri, ""));
  for (const Json &lens : lenses) {
    if (lens.contains("command"))
      EXPECT_EQ(client.tryRequest("workspace/executeCommand",
                                  lens["command"])["error"]["code"],
                -32602);
    else
      EXPECT_EQ(client.tryRequest("codeLens/resolve", lens)["error"]["code"],
                -32801);
  }
  EXPECT_THAT(lenses, SizeIs(6));
}

TEST(Robustness, NamesAPreviewAfterAnyUri) {
  std::string longName;
  for (int i = 0; i < 30; ++i)
    longName += "%E2%82%AC";
  for (const auto &[source, start] : std::map<std::string, std::string>{
           {"file:///a%20b/..%2F%c3%a9.mlir", ".._%C3%A9.outlined"},
           {"git:/a.mlir?b/c", "a.outlined"},
           {"cell:/a.mlir#b/c", "a.outlined"},
           {"file:///" + longName, longName.substr(0, 189) + "%EF%BF%BD"}}) {
    Client client;
    client.open(source, readCase("constants-become-arguments"));
    std::string shown = client.request(
        "workspace/executeCommand",
        {{"command", "mlir-gpu.preview"},
         {"arguments", {client.at(source, "gpu.launch ")}}})["uri"];
    EXPECT_THAT(shown.substr(shown.rfind('/') + 1), StartsWith(start));
  }
}

TEST(Robustness, CancelsARequestThatIsWaiting) {
  Client client;
  std::string slow;
  for (int i = 0; i < 40000; ++i)
    slow += "func.func private @f" + std::to_string(i) + "(i32)\n";
  client.open(uri, slow);
  Json place = client.at(uri, "");
  int first = client.sendRequest("textDocument/hover", place);
  int second = client.sendRequest("textDocument/hover", place);
  client.notify("$/cancelRequest", {{"id", second}});
  EXPECT_TRUE(client.awaitResponse(first).contains("result"));
  EXPECT_EQ(client.awaitResponse(second)["error"]["code"], -32800);
}

TEST(Robustness, AnswersForTheNewestTextAfterABurst) {
  Client client;
  client.open(uri, readCase("constants-become-arguments"));
  for (int i = 1; i < 200; ++i)
    client.edit(uri, "constant " + std::to_string(i) + " ",
                "constant " + std::to_string(i + 1) + " ");
  EXPECT_THAT(
      client.request("mlir-gpu/preview", client.at(uri, "gpu.launch"))["text"]
          .get<std::string>(),
      HasSubstr("arith.constant 200 "));
}

TEST(Robustness, EndsWhenItsClientDoes) {
  int editor = fork();
  if (editor == 0)
    _exit(pause());
  Client client({.initializes = false});
  client.request("initialize", {{"processId", editor}});
  kill(editor, SIGKILL);
  waitpid(editor, nullptr, 0);
  EXPECT_THAT([&] { client.receiveRaw(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("has ended")));
}
