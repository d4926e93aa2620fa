//===- NavigationTest.cpp - Finding one's way in a file -------------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <gmock/gmock.h>
#include <gtest/gtest.h>

using namespace mlir::gpulsp::test;
using namespace testing;
using Strings = std::vector<std::string>;

static const std::string namedProgram = R"(#id = affine_map<(d0) -> (d0)>
!buffer = memref<8xf32, #id>
module attributes {gpu.container_module} { // gpu-ignore: launch-limit, host-only-call
  gpu.module @kernels {
    func.func private @helper()
    gpu.func @scale(%factor: f32, %data: !buffer) kernel
        attributes {known_block_size = array<i32: 64, 1, 1>} {
      %lane = gpu.thread_id x
      func.call @helper() : () -> ()
      gpu.return
    }
  }
  func.func private @helper() -> (index, index)
  // One comment,
  // and another.
  func.func @host(%k: f32, %data: !buffer, %flag: i1) {
    %c1 = arith.constant 1 : index
    %wide = arith.constant 256 : index loc("/src/a.cuf":7:3)
    %pair:2 = call @helper() : () -> (index, index)
    gpu.launch_func @kernels::@scale blocks in (%pair#0, %pair#1, %c1)
        threads in (%wide, %c1, %c1) args(%k : f32, %data : !buffer)
    scf.for %i = %c1 to %wide step %c1 {
      %first = arith.addi %i, %i : index
    }
    scf.for %i = %c1 to %c1 step %c1 {
      %second = arith.muli %i, %c1 : index
    }
    cf.cond_br %flag, ^launch, ^done
  ^launch:
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %pair#1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %wide, %sy = %c1, %sz = %c1) {
      %sum = arith.addi %tx, %bx : index
      gpu.terminator
    }
    cf.br ^done
  ^done:
    return
  }
}
)";

namespace {

class Navigation : public Test {
protected:
  Navigation() { client.open(uri, namedProgram); }

  Json ask(const std::string &method, const std::string &needle,
           Json more = Json::object()) {
    more.update(client.at(uri, needle, 1));
    return client.request("textDocument/" + method, more);
  }
  Json askAboutAll(const std::string &method) {
    const std::string &text = client.getText(uri);
    return client.request("textDocument/" + method,
                          {{"textDocument", {{"uri", uri}}},
                           {"range",
                            {{"start", toPosition(text, 0)},
                             {"end", toPosition(text, text.size())}}}});
  }
  /// Each as `line:text`, counting from 1.
  Strings show(const Json &places) {
    Strings shown;
    for (const Json &place : places)
      shown.push_back(
          std::to_string(place["range"]["start"]["line"].get<int>() + 1) + ":" +
          client.slice(uri, place["range"]));
    return shown;
  }
  std::string hover(const std::string &needle) {
    return ask("hover", needle)["contents"]["value"];
  }
  /// Returns why it was refused, or nothing.
  std::string rename(const std::string &needle, const std::string &name) {
    Json params = client.at(uri, needle, 1);
    params["newName"] = name;
    Json response = client.tryRequest("textDocument/rename", params);
    if (response.contains("error"))
      return response["error"]["message"];
    client.apply(response["result"]);
    return "";
  }

  Client client{{.capabilities = Json::parse(R"({"textDocument": {
         "hover": {"contentFormat": ["plaintext"]},
         "documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}})")}};
};

/// Names work the same whether or not their function parses.
class Names : public Navigation, public WithParamInterface<const char *> {
protected:
  Names() {
    client.edit(uri, "    return", std::string("    return") + GetParam());
  }
};

} // namespace

INSTANTIATE_TEST_SUITE_P(In, Names, Values("", " ) oops", " ; other.op"));

TEST_P(Names, GoToTheirDefinitions) {
  for (const auto &[use, definition] : std::map<std::string, std::string>{
           {"%k : f32", "16:%k"},
           {"%pair#1", "19:%pair"},
           {"#1, %gy", "19:%pair"},
           {"%i, %c1", "25:%i"},
           {"%tx, %bx", "31:%tx"},
           {"^done", "36:^done"},
           {"!buffer, %flag", "2:!buffer"},
           {"#id>", "1:#id"},
           {"@kernels::", "4:gpu.module"},
           {"@scale blocks", "6:gpu.func"},
           {"@helper() : () -> ()", "5:func.func"},
           {"@helper() : () -> (i", "13:func.func"}})
    EXPECT_THAT(show(ask("definition", use)), ElementsAre(definition)) << use;
}

TEST_P(Names, ListTheirUses) {
  EXPECT_THAT(show(ask("references", "%i = ")),
              ElementsAre("22:%i", "23:%i", "23:%i"));
  EXPECT_THAT(show(ask("references", "%pair:2",
                       {{"context", {{"includeDeclaration", false}}}})),
              ElementsAre("20:%pair", "20:%pair", "30:%pair"));
  EXPECT_THAT(show(ask("references", "@scale(")),
              ElementsAre("6:@scale", "20:@scale"));
  Json highlights = ask("documentHighlight", "^done");
  EXPECT_THAT(show(highlights),
              ElementsAre("28:^done", "35:^done", "36:^done"));
  EXPECT_EQ(highlights[0]["kind"], 2);
  EXPECT_EQ(highlights[2]["kind"], 3);
}

TEST_P(Names, AreRenamed) {
  size_t numFindings = client.getDiagnostics(uri).size();
  EXPECT_EQ(rename("%pair#1", "two"), "");
  EXPECT_EQ(rename("%second", "%first"), "");
  EXPECT_EQ(rename("^done", "end"), "");
  EXPECT_EQ(rename("!buffer", "b"), "");
  EXPECT_EQ(rename("@scale blocks", "by \"k\""), "");
  EXPECT_EQ(rename("@helper() -> (i", "sizes"), "");
  EXPECT_THAT(
      client.getText(uri),
      AllOf(HasSubstr("%two:2 = call @sizes()"), HasSubstr("%gx = %two#1"),
            HasSubstr("func.call @helper()"), HasSubstr("^end:"),
            HasSubstr("@kernels::@\"by \\22k\\22\" blocks"),
            Not(ContainsRegex("%pair|\\^done|!buffer|@scale|%second"))));
  EXPECT_EQ(client.getDiagnostics(uri).size(), numFindings);
}

TEST_P(Names, AreNotRenamedIntoAClash) {
  EXPECT_EQ(rename("%first", "wide"), "'%wide' is taken, on line 18");
  EXPECT_EQ(rename("%wide", "sum"), "'%sum' is taken, on line 32");
  EXPECT_EQ(rename("%tx", "ty"), "'%ty' is taken, on line 31");
  EXPECT_EQ(rename("^done", "launch"), "'^launch' is taken, on line 29");
  EXPECT_EQ(rename("@host", "helper"), "'@helper' is taken, on line 13");
  EXPECT_THAT(rename("%k", "1st"), HasSubstr("not a valid name"));
  EXPECT_THAT(rename("%k", "a b"), HasSubstr("not a valid name"));
  EXPECT_THAT(rename("#id", "a.b"), HasSubstr("cannot have a '.'"));
  EXPECT_THAT(rename("scf.for", "x"), HasSubstr("only a value"));
  EXPECT_EQ(ask("prepareRename", "scf.for"), nullptr);
  EXPECT_EQ(ask("prepareRename", "%wide")["placeholder"], "%wide");
}

TEST_P(Names, MakeAnOutline) {
  Json module = askAboutAll("documentSymbol").at(0);
  EXPECT_EQ(module["name"], "<builtin.module>");
  ASSERT_EQ(module["children"].size(), 3U);
  EXPECT_EQ(module["children"][0]["children"][1]["detail"], "gpu.func kernel");
  EXPECT_EQ(module["children"][2]["name"], "host");
  EXPECT_EQ(module["children"][2]["kind"], 12);

  client.open("untitled:b", "func.func private @upscale()");
  Json found = client.request("workspace/symbol", {{"query", "scale"}});
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0]["containerName"], "kernels");
  EXPECT_EQ(found[1]["location"]["uri"], "untitled:b");
}

TEST_P(Names, LinkCallersAndKernels) {
  Json host = ask("prepareCallHierarchy", "%c1").at(0);
  Json callees =
      client.request("callHierarchy/outgoingCalls", {{"item", host}});
  ASSERT_EQ(callees.size(), 2U);
  EXPECT_EQ(callees[0]["to"]["range"]["start"]["line"], 12);
  EXPECT_EQ(callees[1]["to"]["name"], "scale");
  Json callers = client.request("callHierarchy/incomingCalls",
                                {{"item", callees[1]["to"]}});
  ASSERT_EQ(callers.size(), 1U);
  EXPECT_EQ(callers[0]["from"], host);
  EXPECT_EQ(client.slice(uri, callers[0]["fromRanges"].at(0)), "@scale");
}

TEST_P(Names, Fold) {
  Strings folds;
  for (const Json &fold : askAboutAll("foldingRange"))
    folds.push_back(std::to_string(fold["startLine"].get<int>() + 1) + "-" +
                    std::to_string(fold["endLine"].get<int>() + 1) +
                    fold.value("kind", ""));
  EXPECT_THAT(folds, ElementsAre("1-2", "3-38", "4-11", "7-10", "14-15comment",
                                 "16-37", "22-23", "25-26", "31-33"));
}

TEST_P(Names, HaveHovers) {
  EXPECT_THAT(hover("%wide, %sy"),
              HasSubstr(*GetParam() ? "arith.constant 256" : "constant 256"));
  EXPECT_THAT(hover("arith.muli"), HasSubstr("multiplication"));
  EXPECT_THAT(hover("!buffer, %flag"),
              HasSubstr("!buffer = memref<8xf32, #id>"));
  EXPECT_THAT(hover("@scale blocks"),
              HasSubstr("gpu.func @scale(%factor: f32"));
}

TEST_F(Navigation, HoverTellsOfIdsAndTheirRanges) {
  EXPECT_THAT(hover("%tx, %bx"), HasSubstr("%tx: thread x, 0 to 255"));
  EXPECT_THAT(hover("%ty"), HasSubstr("%ty: thread y, always 0"));
  EXPECT_THAT(hover("%bx"), HasSubstr("%bx: block x, 0 to %pair#1 - 1"));
  EXPECT_THAT(hover("%sx"), HasSubstr("%sx: block size x, always 256"));
  EXPECT_THAT(hover("%lane"), HasSubstr("%lane: thread x, 0 to 63"));
}

TEST_F(Navigation, HoverKeepsTheAuthorsNames) {
  EXPECT_THAT(hover("cf.cond_br"),
              HasSubstr("\"cf.cond_br\"(%flag)[^launch, ^done]"));
  EXPECT_THAT(hover("%pair:2"), AllOf(HasSubstr("%pair#1 : index"),
                                      HasSubstr("Result #0 to #1")));
  EXPECT_THAT(hover("^done"),
              AllOf(HasSubstr("Block #2"), HasSubstr("^launch")));
  EXPECT_THAT(hover("gpu.launch blocks"),
              AllOf(HasSubstr("256"), HasSubstr("\"gpu.launch\"(%pair#1, ")));
}

TEST_F(Navigation, FollowsLocations) {
  Json place = {{"line", 6}, {"character", 2}};
  Json expected = {{{"uri", "file:///src/a.cuf"},
                    {"range", {{"start", place}, {"end", place}}}}};
  EXPECT_EQ(ask("definition", "arith.constant 256"), expected);
  EXPECT_EQ(ask("definition", "/src/a.cuf"), expected);
  EXPECT_THAT(ask("definition", "arith.constant 1"), IsEmpty());
}

TEST_F(Navigation, RenamesSymbolsInGenericFormAndInAliases) {
  client.open(uri, R"(#entry = [@f]
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "func.call"() <{callee = @"\66"}> {note = "f", entry = #entry} : () -> ()
  "func.return"() : () -> ()
}) : () -> ())");
  EXPECT_EQ(rename("\"f\"}>", "g"), "");
  EXPECT_THAT(client.getText(uri),
              AllOf(HasSubstr("[@g]"), HasSubstr("sym_name = \"g\""),
                    HasSubstr("callee = @g}"), HasSubstr("note = \"f\"")));
  EXPECT_THAT(client.getDiagnostics(uri), IsEmpty());
}

TEST_F(Navigation, RenamesAValueThatAnAffineMapRepeats) {
  client.open(uri, R"(func.func @f(%m: memref<9x9xf32>, %i: index) {
  %x = affine.load %m[%i, 1 + (%i + %i) mod 2] : memref<9x9xf32>
  %y = arith.addi %i, %i : index
  return
})");
  EXPECT_THAT(hover("%i) mod"), HasSubstr("Argument #1"));
  EXPECT_THAT(ask("references", "%i) mod"), SizeIs(6));
  EXPECT_EQ(rename("%i) mod", "row"), "");
  EXPECT_THAT(client.getText(uri), Not(HasSubstr("%i")));
}

TEST_F(Navigation, HintsAtParametersAndSizes) {
  std::string text = namedProgram;
  std::multimap<size_t, std::string, std::greater<>> hints;
  for (const Json &hint : askAboutAll("inlayHint"))
    hints.emplace(toOffset(text, hint["position"]), hint["label"]);
  for (const auto &[offset, label] : hints)
    text.insert(offset, "<" + label + ">");
  EXPECT_EQ(hints.size(), 5U);
  EXPECT_THAT(text,
              HasSubstr("threads in (%wide<= 256>, %c1, %c1)<256 threads> "
                        "args(<factor:>%k : f32, %data : !buffer)"));
  EXPECT_THAT(text,
              HasSubstr("(%sx = %wide<= 256>, %sy = %c1, %sz = %c1)<256 "));
}
