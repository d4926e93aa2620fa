//===- CommandsTest.cpp - What lenses, commands and fixes act on ----------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include <gmock/gmock.h>
#include <set>

using namespace mlir::gpulsp::test;
using namespace testing;

static std::string launchIn(const std::string &name,
                            const std::string &host = "",
                            const std::string &body = "") {
  return "func.func @" + name + "() {\n  %one = arith.constant 1 : index\n" +
         host +
         "  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = "
         "%one)\n      threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz "
         "= "
         "%one) {\n" +
         body + "    gpu.terminator\n  }\n  return\n}\n";
}

namespace {
class Commands : public Test {
protected:
  Json listLenses() {
    Json lenses = client.request("textDocument/codeLens", client.at(uri, ""));
    for (Json &lens : lenses)
      if (!lens.contains("command"))
        lens = client.request("codeLens/resolve", lens);
    return lenses;
  }
  /// The command of the last lens with that title.
  Json findLens(const std::string &title) {
    Json found;
    for (const Json &lens : listLenses())
      if (lens["command"]["title"] == title)
        found = lens["command"];
    return found;
  }
  /// The error's message, or "" if there is none.
  std::string click(const Json &command) {
    Json response = client.tryRequest("workspace/executeCommand", command);
    return response.contains("error") ? response["error"]["message"] : "";
  }
  std::string outlineAt(const std::string &needle, bool takesNearest = false) {
    Json place = client.at(uri, needle);
    place["nearest"] = takesNearest;
    return click({{"command", "mlir-gpu.outline"}, {"arguments", {place}}});
  }
  std::string getPreferred(const std::string &needle) {
    for (const Json &action :
         client.request("textDocument/codeAction", client.at(uri, needle)))
      if (action.value("isPreferred", false))
        return action["title"];
    return "";
  }
  void replaceAll(const std::string &text) {
    client.edit(uri, std::string(client.getText(uri)), text);
  }

  Client client;
};
} // namespace

TEST_F(Commands, ActOnTheLaunchThatTheyWereOfferedFor) {
  const std::string both = launchIn("a") + launchIn("b");
  const std::function<void()> edits[] = {
      [&] { client.edit(uri, "func.func @a", launchIn("z") + "func.func @a"); },
      [&] { client.edit(uri, launchIn("a"), ""); },
      [&] { replaceAll(launchIn("z") + both + launchIn("y")); },
      [&] {
        std::string heads = launchIn("a") + "func.func @b() {\n";
        client.edit(uri, heads, launchIn("z") + both + "func.func @y() {\n");
      },
      [&] {
        client.edit(uri, "@b() {\n", "@b() {");
        client.edit(uri, "func.func @b", "// \U0001F600\r\nfunc.func @b");
      }};
  for (const auto &edit : edits) {
    client.open(uri, both);
    Json command = findLens("Outline this launch");
    edit();
    EXPECT_EQ(click(command), "");
    EXPECT_THAT(client.getText(uri), AllOf(HasSubstr("@b_kernel"),
                                           Not(ContainsRegex("[ayz]_kernel"))));
  }
}

TEST_F(Commands, DoNothingOnceTheirLaunchIsGone) {
  client.open(uri, launchIn("a") + launchIn("b"));
  Json outline = findLens("Outline this launch"),
       run = findLens("Run on simulator");
  client.edit(uri, launchIn("b"), "");
  client.edit(uri, "return\n}\n", "return\n}\n" + launchIn("c"));
  EXPECT_THAT(click(outline), HasSubstr("the text has changed"));
  EXPECT_THAT(click(run), HasSubstr("the text has changed"));
  client.open(uri, launchIn("a") + launchIn("b"));
  EXPECT_THAT(click(outline), HasSubstr("the text has changed"));
  EXPECT_THAT(client.getText(uri), Not(HasSubstr("_kernel")));
}

TEST_F(Commands, TellLaunchesApartWhoseFirstLinesAreAlike) {
  auto launch = [](const std::string &name) {
    std::string function =
        launchIn("f", "", "    gpu.printf \"" + name + "\"\n");
    size_t begin = function.find("  gpu.launch");
    return function.substr(begin, function.find("  return") - begin);
  };
  const std::string a = launch("A"), b = launch("B"), c = launch("C");
  const std::string head =
      "func.func @f() {\n  %one = arith.constant 1 : index\n";
  const std::string tail = "  return\n}\n";
  auto previewAfter = [&](const std::function<void()> &edit) {
    client.open(uri, head + a + b + tail);
    Json place =
        client.request("textDocument/codeLens",
                       client.at(uri, ""))[0]["command"]["arguments"][0];
    place["follow"] = true;
    edit();
    return client.tryRequest("mlir-gpu/preview", place).dump();
  };
  auto showsA = HasSubstr(R"(printf \"A)");
  EXPECT_THAT(previewAfter([&] { client.edit(uri, head, head + c); }), showsA);
  EXPECT_THAT(previewAfter([&] { replaceAll(head + c + a + b + tail); }),
              showsA);
  EXPECT_THAT(previewAfter([&] { replaceAll(head + c + a + c + tail); }),
              showsA);
  EXPECT_THAT(previewAfter([&] { replaceAll(head + b + tail); }),
              HasSubstr("no longer there"));
  EXPECT_THAT(previewAfter([&] { client.edit(uri, a, ""); }),
              HasSubstr("no longer there"));
  EXPECT_THAT(previewAfter([&] {
                client.edit(uri, a, "");
                client.replace(uri, head.size(), head.size(), a);
              }),
              showsA);
}

TEST_F(Commands, TakeTheNearestLaunchIfAsked) {
  const std::string text =
      launchIn("a") + launchIn("b", std::string(20, '\n')) + "// end\n";
  client.open(uri, text);
  EXPECT_THAT(outlineAt("@b"), HasSubstr("there is no gpu.launch"));
  for (auto [needle, kernel] : {std::pair("@a", "@a_kernel"),
                                {"@b", "@b_kernel"},
                                {"// end", "@b_kernel"}}) {
    client.open(uri, text);
    Json place = client.at(uri, needle);
    place["nearest"] = true;
    EXPECT_THAT(client.request("mlir-gpu/preview", place).dump(),
                HasSubstr(kernel));
    EXPECT_EQ(outlineAt(needle, true), "");
    EXPECT_THAT(client.getText(uri), HasSubstr(kernel));
  }
  client.open(uri, launchIn("a") + launchIn("b", "oops\n"));
  EXPECT_THAT(outlineAt("@b", true), HasSubstr("line 11: custom op 'oops'"));
}

TEST_F(Commands, ARefusalHasItsReasonAndItsCure) {
  client.open(uri, readCase("mutable-global-cloned"));
  EXPECT_THAT(click(findLens("Outline this launch")),
              AllOf(HasSubstr("the mutable global @counter"),
                    HasSubstr("take its address before the launch")));
}

TEST_F(Commands, AFindingsOwnCureIsPreferred) {
  client.open(uri,
              launchIn("a",
                       "%p = memref.alloc() : memref<4xf32>\n"
                       "%q = memref.alloc() : memref<4xf32>\n"
                       "%half = arith.divui %one, %one : index\n",
                       "memref.copy %p, %q : memref<4xf32> to memref<4xf32>\n"
                       "gpu.printf \"%lld\", %half : index\n"
                       "gpu.printf \"%d\"\n"));
  EXPECT_EQ(getPreferred("%p, %q"), "Register %p with the device");
  EXPECT_EQ(getPreferred("%q : memref"), "Register %q with the device");
  EXPECT_EQ(getPreferred("memref.copy"), "Register %p with the device");
  EXPECT_EQ(getPreferred("%half : index"), "Outline this launch");
  EXPECT_EQ(getPreferred("gpu.printf \"%d"), "");
}

TEST_F(Commands, LensesStayWhileALineIsHalfTyped) {
  client.open(uri, launchIn("a") + launchIn("b"));
  auto describe = [&](int linesAdded) {
    std::multiset<std::string> shown;
    for (const Json &lens : listLenses())
      shown.insert(
          lens["command"]["title"].dump() +
          std::to_string(int(lens["range"]["start"]["line"]) - linesAdded));
    return shown;
  };
  const std::multiset<std::string> before = describe(0);
  std::string typed;
  client.edit(uri, "@a() {\n", "@a() {\n\n");
  for (char key : std::string("scf.if %t {")) {
    client.edit(uri, "@a() {\n" + typed, "@a() {\n" + typed + key);
    typed += key;
    ASSERT_EQ(describe(1), before) << typed;
  }
  replaceAll("func.func @a() {\n oops");
  EXPECT_THAT(listLenses(), IsEmpty());
}

TEST_F(Commands, APreviewOutlastsAnErrorInACallee) {
  client.open(uri, launchIn("a", "", "func.call @g() : () -> ()\n") +
                       "func.func @g() {\n  return // g\n}\n");
  for (const char *stage : {"outlined", "nvvm"}) {
    Json place = client.at(uri, "gpu.launch");
    place["stage"] = stage;
    Json good = client.request("mlir-gpu/preview", place);
    for (std::string broken : {"retur // g", "return %x // g", "// g"}) {
      client.edit(uri, "return // g", broken);
      Json stale = client.request("mlir-gpu/preview", place);
      EXPECT_EQ(stale["text"], good["text"]);
      EXPECT_TRUE(stale["stale"] == true && stale.contains("whyStale"))
          << stale;
      client.edit(uri, broken, "return // g");
    }
    EXPECT_EQ(client.request("mlir-gpu/preview", place)["stale"], false);
  }
}

TEST_F(Commands, AnIntegerTypeCompletesToItself) {
  client.open(uri, "func.func @f() {\n  %a = arith.constant 1 : i4\n}");
  Json list =
      client.request("textDocument/completion", client.at(uri, "i4", 2));
  EXPECT_THAT(list["items"].dump(), HasSubstr("\"label\":\"i4\""));
  EXPECT_EQ(client.request("textDocument/completion",
                           client.at(uri, "i4", 1))["isIncomplete"],
            true);
}

TEST_F(Commands, TheTargetIsTheOneThatWasAccepted) {
  for (auto [wanted, taken] :
       {std::pair("sm_80", "sm_80"), {"sm_8", "sm_90"}}) {
    client.notify("workspace/didChangeConfiguration",
                  {{"settings", {{"arch", wanted}}}});
    EXPECT_EQ(client.request("mlir-gpu/target")["arch"], taken);
  }
}
