//===- LitFilesTest.cpp - Expected errors, and bytecode -------------------===//

#include "test/protocol/Uri.h"
#include "test/support/Client.h"
#include "test/support/Files.h"
#include "llvm/Support/Base64.h"
#include <fstream>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

using namespace mlir::gpulsp::test;
using namespace testing;

static std::string around(const std::string &above, const std::string &beside,
                          const std::string &below) {
  return "func.func @f() {\n  " + above + "\n  call @g() : () -> () " + beside +
         "\n  " + below + "\n  return\n}\n";
}

static bool passesAsLitTest(const std::string &text) {
  return runTool({"mlir-opt", "--verify-diagnostics"}, text).status == 0;
}

TEST(ExpectedErrors, AreHiddenExactlyWhenMlirOptTakesThem) {
  Client client;
  for (const auto &[text, isExpected] :
       std::vector<std::pair<std::string, bool>>{
           {around("// expected-error @below {{valid function}}", "", ""),
            true},
           {around("// expected-error@+1 {{valid function}}", "", ""), true},
           {around("", "// expected-error {{'g'}}", ""), true},
           {around("", "", "// expected-error @above {{'g'}}"), true},
           {around("", "", "// expected-error-re @-1 {{'{{[a-g]}}' does}}"),
            true},
           {around("", "", "// expected-error-re @-1 {{'.' does}}"), false},
           {around("// expected-error @below {{another}}", "", ""), false},
           {around("// expected-error @+2 {{'g'}}", "", ""), false},
           {around("// expected-warning @below {{'g'}}", "", ""), false}}) {
    SCOPED_TRACE(text);
    client.open(uri, text);
    EXPECT_EQ(client.getDiagnostics(uri).empty(), isExpected);
    EXPECT_EQ(runTool({GPULSP_SERVER, "check", "-"}, text).status, !isExpected);
    EXPECT_EQ(passesAsLitTest(text), isExpected);
  }
}

TEST(ExpectedErrors, TheFixMakesALitTestPass) {
  Client client;
  for (std::string op :
       {"return %a : i64", "return %a : i32", "%x = gpu.thread_id w"}) {
    client.open(uri, "func.func @f(%a: i32) {\n\t" + op + "\n}\n");
    Json actions =
        client.request("textDocument/codeAction", client.at(uri, op));
    ASSERT_EQ(actions.size(), 1U) << op;
    client.apply(actions[0]["edit"]);
    EXPECT_THAT(client.getText(uri),
                HasSubstr("\t// expected-error @below {{"));
    EXPECT_THAT(client.getDiagnostics(uri), IsEmpty());
    EXPECT_TRUE(passesAsLitTest(client.getText(uri))) << client.getText(uri);
  }
}

TEST(Bytecode, GoesThereAndBack) {
  Client client;
  client.open(uri, R"(func.func private @first()
memref.global @g : memref<1xi32> = dense_resource<blob>
{-# dialect_resources: {builtin: {blob: "0x040000002A000000"}} #-})");
  std::vector<char> decoded;
  ASSERT_FALSE(llvm::decodeBase64(
      client.request("mlir/convertToBytecode", {{"uri", uri}})["output"]
          .get<std::string>(),
      decoded));
  std::string bytes(decoded.begin(), decoded.end());
  EXPECT_THAT(runTool({"mlir-opt"}, bytes).output, HasSubstr("@first"));
  EXPECT_THAT(runTool({GPULSP_SERVER, "check", "-"}, bytes).output,
              HasSubstr("this is MLIR bytecode"));

  std::string path =
      TempDir() + "gpulsp-" + std::to_string(getpid()) + ".mlirbc";
  auto convert = [&](const std::string &content) {
    std::ofstream(path, std::ios::binary) << content;
    Json response = client.tryRequest("mlir/convertFromBytecode",
                                      {{"uri", "file://" + path}});
    std::remove(path.c_str());
    return response;
  };
  EXPECT_THAT(convert(bytes)["result"]["output"].get<std::string>(),
              AllOf(HasSubstr("0x040000002A000000"),
                    HasSubstr("loc(\"/a.mlir\":2:1)")));
  EXPECT_THAT(convert(bytes.substr(0, 40))["error"].dump(),
              HasSubstr("cannot convert"));
  EXPECT_THAT(convert("module {}")["error"].dump(),
              HasSubstr("not MLIR bytecode"));
}

TEST(Bytecode, IsNotMadeOfTextThatCannotBeRead) {
  Client client;
  for (const auto &[text, reason] : std::map<std::string, std::string>{
           {"module {}\n// -----\nmodule {}", "several modules"},
           {"\nfunc.func (", "line 2"},
           {"ML\uFFFDR\r", "this is MLIR bytecode"}}) {
    client.open(uri, text);
    EXPECT_THAT(
        client.tryRequest("mlir/convertToBytecode", {{"uri", uri}})["error"]
            .dump(),
        HasSubstr(reason));
  }
}
