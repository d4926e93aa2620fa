//===- RunCommentTest.cpp - gpu-run comments and their functions ----------===//

#include "server/ide/navigation/Rename.h"
#include "test/unit/Fixture.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

static std::string renameIn(const std::string &text, StringRef needle,
                            StringRef name) {
  File file(text);
  return applyEdits(text, llvm::cantFail(rename(file.at(needle, 1), name)));
}

TEST(RunComment, FollowsTheRenamingOfAnArgument) {
  for (std::string body : {"", "oops"}) {
    auto write = [&](const std::string &name) {
      return "// gpu-run: n=1\nfunc.func @other(%n: i32) { return }\n"
             "// n=2\n// gpu-run: nn=3 " +
             name + "=8\r\n\n//gpu-run: %" + name +
             "=9\nfunc.func @f(%nn: i32, %" + name + ": index) {\n" + body +
             "\nreturn\n}";
    };
    EXPECT_EQ(renameIn(write("n"), "%n: index", "%len"), write("len"));
  }
  std::string local = "// gpu-run: n=1\nfunc.func @f() {\n%n = arith.constant "
                      "1 : i32\nreturn\n}";
  EXPECT_THAT(renameIn(local, "%n =", "m"), StartsWith("// gpu-run: n=1\n"));
}

TEST(RunComment, KeepsAKernelsArgumentsApartFromItsSizes) {
  auto write = [](const std::string &key, const std::string &name) {
    return "// gpu-run: grid=4 " + key + "=8\ngpu.module @m {\ngpu.func @k(%" +
           name + ": index) kernel { gpu.return }\n}";
  };
  EXPECT_EQ(renameIn(write("n", "n"), "%n", "grid"), write("%grid", "grid"));
  EXPECT_EQ(renameIn(write("%grid", "grid"), "%grid:", "n"), write("%n", "n"));
  EXPECT_THAT(File(write("m", "n")).getFindings("run-comment"), SizeIs(1));
}

TEST(RunComment, IsCheckedAfterEveryEdit) {
  File file("module {\n// gpu-run: n=8 m=2x2\n"
            "func.func @f(%n: index, %m: memref<?x?xf32>) { return }\n}");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("n=8", "k=8");
  EXPECT_THAT(file.getFindings(), SizeIs(1));
  file.edit("k=8", "n=8");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("%n", "%len");
  EXPECT_THAT(file.getFindings(),
              ElementsAre("run-comment 'n=8': @f has no argument 'n'; it has "
                          "len, m"));
  file.edit("n=8 m=2x2", "len=8 m=2");
  EXPECT_THAT(file.getFindings(),
              ElementsAre(StartsWith("run-comment 'm=2': 'm' needs a shape")));
  // A module with a script is read as one unit.
  file.edit("module {", "module attributes {transform.with_named_sequence} {");
  EXPECT_THAT(file.getFindings(), SizeIs(1));
}
