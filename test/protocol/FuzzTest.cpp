//===- FuzzTest.cpp - Random edits and random requests --------------------===//
//
// A real server is given files that are cut and spliced at random, and requests
// whose parameters may be spoiled. scripts/fuzz runs this with new seeds.
//
//===----------------------------------------------------------------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <gmock/gmock.h>
#include <random>

using namespace mlir::gpulsp::test;
using namespace testing;

static constexpr const char *fuzzedMethods[] = {
    "callHierarchy/incomingCalls",
    "callHierarchy/outgoingCalls",
    "codeAction/resolve",
    "codeLens/resolve",
    "completionItem/resolve",
    "mlir-gpu/outlining",
    "mlir-gpu/preview",
    "textDocument/codeAction",
    "textDocument/codeLens",
    "textDocument/completion",
    "textDocument/definition",
    "textDocument/documentHighlight",
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/hover",
    "textDocument/inlayHint",
    "textDocument/prepareCallHierarchy",
    "textDocument/prepareRename",
    "textDocument/references",
    "textDocument/rename",
    "textDocument/semanticTokens/full",
    "textDocument/semanticTokens/full/delta",
    "textDocument/semanticTokens/range",
    "workspace/symbol"};

/// What starts, ends or switches off something.
static constexpr const char *fuzzedFragments[] = {
    "{",
    "}",
    "(",
    ")",
    "<",
    ">",
    "\"",
    "\n",
    "\r",
    "%",
    "@",
    "^",
    "#",
    "!",
    ":",
    "=",
    ",",
    "ML\u00EFR",
    "\uFEFF",
    "\U0001F600",
    "\n// -----\n",
    "// gpu-ignore: syntax",
    "// gpu-ignore: verify, host-memory\n",
    "\n// gpu-run: n=1 %out= =\n",
    "\n// RUN: mlir-opt --cse \\\n",
    "module {",
    "gpu.module @m {",
    "{-#",
    "#-}",
    "\n#a = ",
    "\n!t = i32\n",
    "\nllvm.return\n",
    "\nfunc @f() {",
    " addf ",
    "!llvm.ptr<",
    "gpu.launch ",
    "gpu.printf \"%d\" %a : ",
    "loc(",
    "\"a.b\"()"};

namespace {
class Fuzzer {
public:
  Fuzzer(Client &client, unsigned seed) : client(client), random(seed) {}

  void open();
  void edit();
  void ask();

private:
  template <typename List>
  auto pick(const List &list) {
    return list[random() % std::size(list)];
  }
  bool chance(unsigned percent) { return random() % 100 < percent; }
  std::string pickText();
  size_t pickOffset(const std::string &text);
  Json makeParams();
  /// Replaces some value in `json` by one of another kind.
  void spoil(Json &json);
  /// Sends what an answer has offered, as it is or spoiled.
  void followUp(const std::string &method, const Json &result);
  Json send(const std::string &method, Json params);

  Client &client;
  std::mt19937 random;
  /// Kept across edits, as an editor's are.
  std::vector<std::pair<std::string, Json>> offers;
};
} // namespace

std::string Fuzzer::pickText() {
  static const std::vector<std::string> names = listCases();
  return readCase(pick(names));
}

size_t Fuzzer::pickOffset(const std::string &text) {
  size_t offset = chance(5) ? 0 : random() % (text.size() + 1);
  if (chance(40))
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  while (offset < text.size() && ((text[offset] & 0xC0) == 0x80 ||
                                  (offset && text[offset - 1] == '\r')))
    ++offset;
  return std::min(offset, text.size());
}

void Fuzzer::open() {
  client.open(uri, pickText() + (chance(50) ? pickText() : ""));
}

void Fuzzer::edit() {
  const std::string &text = client.getText(uri);
  size_t begin = pickOffset(text);
  size_t end = chance(60) ? begin : std::max(begin, pickOffset(text));
  if (end - begin > 200 && chance(80))
    end = begin;
  std::string other = pickText();
  size_t from = pickOffset(other);
  client.replace(uri, begin, end,
                 chance(60) ? pick(fuzzedFragments)
                 : chance(70)
                     ? other.substr(from, other.find('\n', from) - from + 1)
                     : "");
}

Json Fuzzer::makeParams() {
  const std::string &text = client.getText(uri);
  Json start = toPosition(text, pickOffset(text));
  Json range = {
      {"start", start},
      {"end", chance(70) ? start : toPosition(text, pickOffset(text))}};
  Json params = {
      {"textDocument", {{"uri", uri}}},
      {"position", start},
      {"range", range},
      {"item", {{"uri", uri}, {"selectionRange", range}}},
      {"context", {{"diagnostics", {{{"range", range}, {"code", "syntax"}}}}}},
      {"newName", chance(80) ? "renamed" : pick(fuzzedFragments)},
      {"previousResultId", "1"},
      {"query", ""},
      {"nearest", chance(50)},
      {"follow", chance(50)}};
  if (chance(20))
    params["textDocument"]["version"] = random() % 100;
  return params;
}

void Fuzzer::spoil(Json &json) {
  if (json.is_structured() && !json.empty() && chance(85))
    return spoil(*std::next(json.begin(), random() % json.size()));
  json = pick(std::vector<Json>{nullptr, -1, 1e18, 0.5, true, "", "x",
                                Json::array(), Json::object()});
}

Json Fuzzer::send(const std::string &method, Json params) {
  if (chance(15))
    spoil(params);
  constexpr int internalError = -32603;
  Json response = client.tryRequest(method, params);
  EXPECT_NE(response["error"]["code"], internalError)
      << method << params << response << "\n"
      << client.getText(uri);
  return response["result"];
}

void Fuzzer::followUp(const std::string &method, const Json &result) {
  if (!result.is_array() || result.empty())
    return;
  Json item = pick(result);
  if (!item.is_object())
    return;
  Json command = item.value("command", Json::object());
  // The other commands take too long: they start the compiler.
  if (command.value("command", "") == "mlir-gpu.outline")
    offers.emplace_back("workspace/executeCommand", command);
  else if (item.contains("data"))
    offers.emplace_back(method.substr(method.find('/') + 1) + "/resolve", item);
  else if (item.contains("edit") && chance(30))
    client.apply(item["edit"]);
}

void Fuzzer::ask() {
  if (!offers.empty() && chance(10)) {
    auto [method, params] = pick(offers);
    send(method, params);
    return;
  }
  std::string method =
      chance(20) ? "textDocument/codeAction" : pick(fuzzedMethods);
  followUp(method, send(method, makeParams()));
}

TEST(Fuzz, NoEditAndNoRequestEndsTheServerOrLeavesATrace) {
  const std::string freshUri = "file:///fresh.mlir";
  auto summarize = [](const Json &diagnostics) {
    std::vector<std::string> lines;
    for (const Json &each : diagnostics)
      lines.push_back(each["range"].dump() + each["code"].dump());
    return lines;
  };
  const char *first = std::getenv("GPULSP_FIRST_SEED");
  unsigned start = first ? std::atoi(first) : 0;
  for (unsigned seed = start; seed < start + getNumSeeds(6) && !HasFailure();
       ++seed) {
    SCOPED_TRACE("GPULSP_FIRST_SEED=" + std::to_string(seed));
    Json capabilities = Json::object();
    if (seed % 2)
      capabilities["textDocument"]["codeAction"]["resolveSupport"]
                  ["properties"] = {"edit"};
    // Without ptxas, a lens with resources is answered at once.
    Client client({.command = {"/usr/bin/env", "CUDA_HOME=none", GPULSP_SERVER},
                   .capabilities = capabilities});
    Fuzzer fuzzer(client, seed);
    try {
      for (int step = 0; step < 30 && !HasFailure(); ++step) {
        step % 6 ? fuzzer.edit() : fuzzer.open();
        client.open(freshUri, client.getText(uri));
        ASSERT_EQ(summarize(client.getDiagnostics(uri)),
                  summarize(client.getDiagnostics(freshUri)))
            << client.getText(uri);
        for (int count = 0; count < 8; ++count)
          fuzzer.ask();
      }
    } catch (const std::exception &error) {
      FAIL() << error.what() << "\n" << client.getText(uri);
    }
    EXPECT_EQ(client.finish(), 0);
  }
}
