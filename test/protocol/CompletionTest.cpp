//===- CompletionTest.cpp - What is offered at the cursor -----------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include <gmock/gmock.h>
#include <gtest/gtest.h>

using namespace mlir::gpulsp::test;
using namespace testing;

static std::string inFunction(const std::string &body) {
  return "#map = affine_map<(d0) -> (d0)>\n!real = f32\n"
         "gpu.module @kernels {\n  gpu.func @k() kernel { gpu.return }\n}\n"
         "func.func @f(%n: index) {\n  %one = arith.constant 1 : index\n  " +
         body + "\n  return\n}\n";
}

namespace {

class Completion : public Test {
protected:
  /// The labels at the `|` in `text`.
  std::vector<std::string> complete(std::string text) {
    size_t cursor = text.find('|');
    client.open(uri, text.erase(cursor, 1));
    return completeAt(cursor);
  }
  std::vector<std::string> completeAt(size_t cursor) {
    list =
        client.request("textDocument/completion",
                       {{"textDocument", {{"uri", uri}}},
                        {"position", toPosition(client.getText(uri), cursor)}});
    std::vector<std::string> labels;
    for (const Json &item : list["items"])
      labels.push_back(item["label"]);
    return labels;
  }
  Json getItem(const std::string &label) {
    for (const Json &item : list["items"])
      if (item["label"] == label)
        return item;
    throw std::runtime_error(label + " is not offered");
  }
  void accept(const std::string &label) {
    client.apply({{"changes", {{uri, {getItem(label)["textEdit"]}}}}});
  }

  Client client;
  Json list;
};

} // namespace

TEST_F(Completion, OffersWhatCanComeNext) {
  for (const auto &[body, label] : std::map<std::string, std::string>{
           {"|", "gpu"},
           {"ret|", "return"},
           {"%x = |", "arith"},
           {"%x = arith.|", "addi"},
           {"%x = \"gpu.thr|", "thread_id"},
           {"%x = gpu.thread_id |", "y"},
           {"%x = arith.cmpi s|", "slt"},
           {"%x = arith.addi |", "%one"},
           {"%x = arith.addi %one, %|", "%n"},
           {"%x = memref.alloc() : memref<4x|", "f32"},
           {"%x = memref.alloc() : memref<4x!|", "real"},
           {"%x = memref.alloc() : memref<4xf32, #gpu.address_space<|",
            "workgroup"},
           {"%x = affine.apply #|", "map"},
           {"gpu.launch |", "blocks"},
           {"gpu.launch_func @|", "@kernels"},
           {"gpu.launch_func @kernels::@|", "@k"},
           {"cf.br ^|\n^later:", "^later"},
           {"no such op\n  %x = arith.|", "addi"},
           {"other.op {\n  %x = arith.addi %|", "%n"}})
    EXPECT_THAT(complete(inFunction(body)), Contains(label)) << body;
  EXPECT_THAT(complete("func.func @f(%a: i32) {\n  return %|"),
              ElementsAre("%a"));
  EXPECT_THAT(complete("|"), Contains("func"));
}

TEST_F(Completion, OffersNothingElse) {
  for (const char *body : {"// arith.|", "%|", "\"a.b\"() {text = \"|"})
    EXPECT_THAT(complete(inFunction(body)), IsEmpty()) << body;
  EXPECT_THAT(complete(inFunction("scf.for %i = %one to %n step %one {\n}\n"
                                  "%x = arith.addi %|")),
              UnorderedElementsAre("%n", "%one"));
}

TEST_F(Completion, ReplacesWhatWasTyped) {
  complete(inFunction("%x = arith.adi| %one, %n : index"));
  Json item = client.request("completionItem/resolve", getItem("addi"));
  EXPECT_THAT(item["documentation"]["value"].get<std::string>(),
              HasSubstr("addition"));
  accept("addi");
  EXPECT_THAT(client.getDiagnostics(uri), IsEmpty());
  complete(inFunction("%x = arith.addi %o|, %n : index"));
  accept("%one");
  EXPECT_THAT(client.getDiagnostics(uri), IsEmpty());
}

TEST_F(Completion, WritesALaunchConfig) {
  EXPECT_THAT(complete("#config = #cuf.|"), Contains("launch_config"));
  accept("launch_config<dims, grid>");
  EXPECT_EQ(client.getText(uri),
            "#config = #cuf.launch_config<dims = 1 : i64, grid = [\"*\"]>");
  EXPECT_THAT(client.getDiagnostics(uri), IsEmpty());
  EXPECT_THAT(complete("#config = #cuf.launch_config<dims = 1, |"),
              ElementsAre("grid"));
  complete("func.func private @f() attributes {cuf.l|}");
  accept("cuf.launch_config");
  EXPECT_THAT(client.getText(uri),
              HasSubstr("{cuf.launch_config = #cuf.launch_config<dims"));
}

TEST_F(Completion, UsesSnippetsOnlyWhereTheyAreUnderstood) {
  Client editor({.capabilities = Json::parse(R"({"textDocument": {"completion":
                     {"completionItem": {"snippetSupport": true}}}})")});
  editor.open(uri, "#config = #cuf.");
  list = editor.request("textDocument/completion", editor.at(uri, "#cuf.", 5));
  Json item = getItem("launch_config<dims, grid>");
  EXPECT_EQ(item["insertTextFormat"], 2);
  EXPECT_EQ(item["textEdit"]["newText"],
            "launch_config<dims = ${1:1} : i64, grid = [${2:\"*\"}]>");
}

TEST_F(Completion, SeesFarBackInAHugeFunction) {
  std::string body;
  for (int i = 0; i < 700; ++i)
    body +=
        "%v" + std::to_string(i) +
        " = arith.addi %n, %n : index\n"
        "gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) "
        "threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {\n"
        "  %inner" +
        std::to_string(i) +
        " = arith.addi %tx, %bx : index\n  gpu.terminator\n}\n";
  client.open(uri, inFunction(body));
  client.getDiagnostics(uri);
  auto typeAndComplete = [&](const std::string &before,
                             const std::string &after) {
    client.edit(uri, before, after);
    return completeAt(client.getText(uri).find(after) + after.size());
  };
  EXPECT_THAT(
      typeAndComplete("%inner650 = arith.addi %tx", "%inner650 = arith.addi %"),
      AllOf(Contains("%tx"), Contains("%v650"), Contains("%v300"),
            Not(Contains("%v651")), Not(Contains("%inner649"))));
  EXPECT_EQ(list["isIncomplete"], true);
  EXPECT_THAT(
      typeAndComplete("%inner650 = arith.addi %", "%inner650 = arith.addi %on"),
      Contains("%one"));
  EXPECT_EQ(getItem("%one")["detail"], "index");
  EXPECT_THAT(typeAndComplete("%inner650 = arith.addi %on", "%inner650 = gpu."),
              Contains("thread_id"));
}
