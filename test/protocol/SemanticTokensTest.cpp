//===- SemanticTokensTest.cpp - Full, range and delta agree ---------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <random>

using namespace mlir::gpulsp::test;
using namespace testing;

static const Json file = {{"textDocument", {{"uri", uri}}}};

/// Each as `type text`, with a `*` on a declaration.
static std::vector<std::string> decode(Client &client, const Json &answer) {
  Json types = client.initializeResult["capabilities"]["semanticTokensProvider"]
                                      ["legend"]["tokenTypes"];
  std::vector<int> data = answer["data"];
  std::vector<std::string> tokens;
  int line = 0, column = 0;
  for (size_t i = 0; i < data.size(); i += 5) {
    const int *token = &data[i];
    line += token[0];
    column = token[1] + (token[0] ? 0 : column);
    Json range = {{"start", {{"line", line}, {"character", column}}},
                  {"end", {{"line", line}, {"character", column + token[2]}}}};
    tokens.push_back(types[token[3]].get<std::string>() +
                     (token[4] ? "* " : " ") + client.slice(uri, range));
  }
  return tokens;
}

TEST(SemanticTokens, TellWhatEachTokenIs) {
  Client client;
  client.open(uri,
              "!t = f32 // é\n"
              "^b(%a: !t):\n"
              "  %x:2 = \"a.b\"(%a) {s = \"😀\", f = @f} : memref<4xi8, 1>\n"
              "  return %x#1\n");
  EXPECT_THAT(
      decode(client, client.request("textDocument/semanticTokens/full", file)),
      ElementsAre("type* !t", "type f32", "comment // é", "label* ^b",
                  "variable* %a", "type !t", "variable* %x", "number 2",
                  "keyword \"a.b\"", "variable %a", "property s",
                  "string \"😀\"", "property f", "function @f", "type memref",
                  "type 4xi8", "number 1", "keyword return", "variable %x",
                  "variable #1"));
  Json params = file;
  params["range"] = {{"start", {{"line", 3}, {"character", 0}}},
                     {"end", {{"line", 3}, {"character", 9}}}};
  EXPECT_THAT(decode(client, client.request("textDocument/semanticTokens/range",
                                            params)),
              ElementsAre("keyword return"));
}

TEST(SemanticTokens, DeltasAddUpToTheFullAnswer) {
  Client client, fresh;
  client.open(uri, readFile(getSourcePath("examples/tour.mlir")));
  Json answer = client.request("textDocument/semanticTokens/full", file);
  std::vector<int> data = answer["data"];
  std::mt19937 random(1);
  const char *pieces[] = {"",      "\n",  "\n\n\n", "\r",
                          "%x = ", "// ", "\"",     "a.b"};
  for (int round = 0; round < 200; ++round) {
    for (unsigned count = random() % 3; count--;) {
      std::string text = client.getText(uri);
      size_t at = random() % (text.size() + 1);
      client.edit(uri, text,
                  std::string(text).replace(
                      at, random() % 12, pieces[random() % std::size(pieces)]));
    }
    Json params = file;
    params["previousResultId"] = answer["resultId"];
    answer = client.request("textDocument/semanticTokens/full/delta", params);
    for (const Json &edit : answer.at("edits")) {
      auto start = data.begin() + edit["start"].get<int>();
      std::vector<int> added = edit["data"];
      data.insert(data.erase(start, start + edit["deleteCount"].get<int>()),
                  added.begin(), added.end());
    }
    fresh.open(uri, client.getText(uri));
    std::vector<int> expected =
        fresh.request("textDocument/semanticTokens/full", file)["data"];
    ASSERT_EQ(data, expected) << "round " << round;
  }
}

TEST(SemanticTokens, AnUnknownResultGetsAllOfThem) {
  Client client;
  client.open(uri, "%x");
  Json params = file;
  params["previousResultId"] = "gone";
  EXPECT_THAT(
      decode(client,
             client.request("textDocument/semanticTokens/full/delta", params)),
      ElementsAre("variable %x"));
}
