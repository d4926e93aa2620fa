//===- ReadingTest.cpp - Errors that only the whole file shows ------------===//

#include "test/unit/ApplyAction.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

static bool isTakenByMlirOpt(StringRef text) {
  return runTool({"mlir-opt"}, text.str()).status == 0;
}

TEST(Reading, ARefusedFileTakesSuppressionsAndEdits) {
  File file("ML\u00EFR // gpu-ignore: host-memory");
  EXPECT_THAT(file.getFindings(), ElementsAre(HasSubstr("bytecode")));
  file.edit("host-memory", "syntax");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("ML\u00EFR // gpu-ignore: syntax", "// a\noops");
  EXPECT_THAT(file.getFindings(), ElementsAre(StartsWith("syntax 'oops'")));
}

TEST(Reading, OnlyTheTopOfAFileHasAliasesAndResources) {
  const std::string function = "func.func private @f()\n";
  const std::string value = "%a = arith.constant 1 : i32\n";
  const std::string use = "%b = arith.addi %a, %a : i32\n";
  for (std::string item : {"#m = affine_map<(d) -> (d)>\n", "!t = i32\n",
                           "{-# dialect_resources: {} #-}\n"}) {
    for (const std::string &body :
         {item, function + item, item + function, value + item + use}) {
      for (std::string module : {"module {\n", "module { gpu.module @m {\n"}) {
        std::string text = module + body + (module.size() > 9 ? "}}" : "}");
        SCOPED_TRACE(text);
        File file(text);
        EXPECT_THAT(file.getFindings(),
                    ElementsAre(HasSubstr("cannot stand inside a module")));
        file.edit(text, body);
        EXPECT_THAT(file.getFindings(), IsEmpty());
        file.edit(body, text);
        EXPECT_THAT(file.getFindings(), SizeIs(1));
      }
    }
    EXPECT_FALSE(isTakenByMlirOpt("module {\n" + function + item + "}"));
  }
}

TEST(Reading, AnOpMustBeOneThatItsModulesTargetHas) {
  File file(readCase("editor/target-too-old"));
  const std::string error =
      "verify 'nvvm.wgmma.fence.aligned': "
      "'nvvm.wgmma.fence.aligned' op is not supported on ";
  EXPECT_THAT(file.getFindings("verify"), ElementsAre(error + "sm_80"));
  std::string before = "[#nvvm.target<chip = \"sm_80\">]";
  for (auto [after, isValid] :
       {std::pair("[#nvvm.target<chip = \"sm_90a\">]", true),
        {"[#nvvm.target<chip = \"sm_90a\">, #nvvm.target<chip = \"sm_90\">]",
         false},
        {"[#nvvm.target<chip = \"sm_80\", verifyTarget = false>]", true}}) {
    file.edit(std::exchange(before, after), after);
    EXPECT_EQ(file.getFindings("verify").empty(), isValid) << after;
    EXPECT_EQ(isTakenByMlirOpt(file.getText()), isValid) << after;
  }
}

TEST(Reading, ATerminatorIsJudgedByWhatFollowsItNow) {
  File file(readCase("editor/stale-terminator"));
  for (auto [before, after] : {std::pair("func.func private @g()", "// gone"),
                               {"#nope", "1"},
                               {"{a = #a}", "{a = }"},
                               {"// gone", "func.func private @g()"}}) {
    file.edit(before, after);
    EXPECT_EQ(file.getFindings(), File(file.getText().str()).getFindings())
        << file.getText().str();
  }
}

TEST(Reading, ALaunchThatWouldCrashTheVerifierSaysWhy) {
  std::string ids = "%a0: index";
  for (int i = 1; i < 12; ++i)
    ids += ", %a" + std::to_string(i) + ": index";
  File file(R"(func.func @f(%o: index) {
  "gpu.launch"(%o, %o, %o, %o, %o, %o, %o, %o, %o)
      <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0>}> ({
  ^bb0()" + ids +
            R"():
    gpu.terminator
  }) : (index, index, index, index, index, index, index, index, index) -> ()
  return
})");
  EXPECT_THAT(file.getFindings(),
              ElementsAre(HasSubstr("needs 18 arguments, with the cluster's "
                                    "ids and sizes, but has 12")));
  file.edit("}) :", "}) {workgroup_attributions = -1 : i64} :");
  EXPECT_THAT(file.getFindings(), ElementsAre(HasSubstr("negative count")));
}

TEST(OldSpellings, TheErrorNamesTheNewOneAndOffersIt) {
  File file(readCase("editor/old-func-syntax"));
  EXPECT_THAT(file.getFindings(),
              ElementsAre(EndsWith("'func' is now 'func.func'")));
  ASSERT_TRUE(applyAction(file, "func @f(", "Replace 'func' with 'func.func'"));
  EXPECT_THAT(file.getFindings(), IsEmpty());
}

TEST(OldSpellings, AWholeFileIsUpdatedAtOnce) {
  const std::string kept = R"(
func.func @right(%dim: index) -> (() -> ()) attributes {
    load = 1, select} {
  %f = constant @g : () -> ()
  return %f : () -> ()
}
func.func private @g()
)";
  File file(R"(func @f(%m: memref<8xf32>, %p: !llvm.ptr<struct<(i8, i8)>, 3>,
        %q: !llvm.ptr<f32>, %x: !llvm.float, %n: tensor<?xf32>)
    attributes {select, constant,
                store} {
  %c0 = constant 0 : index
  %t = "gpu.thread_id"() {dimension = "x"} : () -> (index)
  %v = load %m[%t] : memref<8xf32>
  %w = std.addf %v, %x : f32
  %z = arith.maxf %v, %w : f32
  %c = cmpi "slt", %t, %c0 : index
  loop.if %c {
    store %z, %m[%c0] : memref<8xf32>
    call @g() : () -> ()
    %d = dim %n, %c0 : tensor<?xf32>
    %i = constant 1 : i32
    %s, %ok = gpu.shuffle
        xor %z, %i, %i : f32
  }
  cond_br %c, ^a, ^a
^a: br ^b
^b:
  return
})" + kept);
  ASSERT_TRUE(applyAction(file, "func @f", "Update all old spellings"));
  EXPECT_TRUE(isTakenByMlirOpt(file.getText())) << file.getText().str();
  EXPECT_THAT(file.getText().str(),
              AllOf(HasSubstr("%p: !llvm.ptr<3>,"), HasSubstr("%q: !llvm.ptr,"),
                    HasSubstr("{select, constant,\n                store}"),
                    HasSubstr("%t = gpu.thread_id x\n"), EndsWith(kept)));
}

TEST(OldSpellings, AnUnknownDialectStaysAWarning) {
  EXPECT_THAT(
      File("func.func @f() {\n acme.op : !llvm.ptr<f32>\n}").getFindings(),
      ElementsAre(StartsWith("unknown-dialect")));
}
