//===- EveryPrefixTest.cpp - Every request, at every token ----------------===//
//
// A file is typed one token at a time. After each, every request is made at
// every token so far, and must get a result.
//
//===----------------------------------------------------------------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include <gtest/gtest.h>
#include <regex>

using namespace mlir::gpulsp::test;

static const std::string typedProgram = R"(!t = f32
module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k(%p: !t) kernel { gpu.return } }
  func.func @f(%n: index, %v: !t) {
    gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
        threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
      gpu.printf "%f", %v : !t
      cf.br ^end
    ^end:
      gpu.terminator
    }
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%v : !t)
    return
  }
})";

static constexpr const char *aboutAPlace[] = {
    "textDocument/hover",          "textDocument/definition",
    "textDocument/references",     "textDocument/documentHighlight",
    "textDocument/completion",     "textDocument/prepareRename",
    "textDocument/rename",         "textDocument/prepareCallHierarchy",
    "callHierarchy/incomingCalls", "callHierarchy/outgoingCalls",
    "textDocument/codeAction",     "mlir-gpu/preview"};
static constexpr const char *aboutTheFile[] = {
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/codeLens",
    "textDocument/inlayHint",
    "textDocument/semanticTokens/full",
    "textDocument/semanticTokens/range",
    "workspace/symbol"};

TEST(EveryPrefix, EveryRequestAtEveryTokenIsAnswered) {
  Client client;
  client.open(uri, "");
  // Parsing a hundred thousand replies would be most of the time.
  unsigned numWaiting = 0;
  auto send = [&](const std::string &method, const std::string &params) {
    client.sendRaw(R"({"jsonrpc":"2.0","id":")" + method + R"(","method":")" +
                   method + R"(","params":)" + params + "}");
    ++numWaiting;
  };
  auto makeParams = [](Json place, const Json &range) {
    place["textDocument"] = {{"uri", uri}};
    place["range"] = range;
    place["item"] = {{"uri", uri}, {"selectionRange", range}};
    place["newName"] = "renamed";
    return place.dump();
  };

  std::vector<std::string> places;
  std::regex token(R"([%^@!]?[\w.]+|"[^"]*"|::|\S)");
  for (std::sregex_iterator
           match(typedProgram.begin(), typedProgram.end(), token),
       end;
       match != end; ++match) {
    std::string text =
        typedProgram.substr(0, match->position() + match->length());
    client.edit(uri, std::string(client.getText(uri)), text);
    Json last = toPosition(text, text.size());
    places.push_back(
        makeParams({{"position", last}}, {{"start", last}, {"end", last}}));
    for (const std::string &params : places)
      for (const char *method : aboutAPlace)
        send(method, params);
    for (const char *method : aboutTheFile)
      send(method, makeParams(Json::object(),
                              {{"start", toPosition(text, 0)}, {"end", last}}));

    while (numWaiting) {
      std::string reply = client.receiveRaw();
      if (!reply.starts_with(R"({"jsonrpc":"2.0","id":")"))
        continue;
      --numWaiting;
      ASSERT_TRUE(reply.find(R"(","result":)") != reply.npos ||
                  reply.find("can be renamed") != reply.npos)
          << reply << "\nin\n"
          << text;
    }
  }
  EXPECT_GT(places.size(), 120U);
  client.open(uri, typedProgram);
  EXPECT_TRUE(client.getDiagnostics(uri).empty());
}
