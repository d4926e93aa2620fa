//===- DocumentTest.cpp - Units against the whole file --------------------===//

#include "server/document/Guard.h"
#include "test/unit/Oracle.h"
#include "test/unit/RandomProgram.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

static std::vector<std::string> getErrors(const std::string &text) {
  File file(text);
  std::vector<std::string> errors;
  for (const Finding &error : getReadErrors(file.document))
    errors.push_back(
        llvm::formatv("{0}: {1} '{2}': {3}",
                      file.document.getBuffer().getLine(error.range.begin) + 1,
                      error.code, error.range.in(text), error.message));
  return errors;
}

static bool isAllValid(const Document &document) {
  for (const Chunk &chunk : document.getChunks())
    for (const Unit &unit : chunk.getUnits())
      if (!unit.isValid())
        return false;
  return true;
}

static void expectSameIR(const std::string &text, Oracle &oracle) {
  File file(text);
  OwningOpRef<ModuleOp> whole = oracle.parse(text);
  ASSERT_TRUE(whole) << oracle.messages << text;
  ASSERT_THAT(getErrors(text), IsEmpty()) << text;
  EXPECT_EQ(print(*cloneWithTextLocations(file.document,
                                          file.document.getChunkAt(0), "")),
            print(*whole));
}

TEST(Document, UnitsMakeTheSameIRAsTheWholeFile) {
  Oracle oracle;
  for (unsigned seed = 0; seed < 50; ++seed)
    expectSameIR(generateProgram(seed), oracle);
  for (const char *text : {
           "",
           "func.func private @f() loc(#late)\n#late = loc(\"a\":1:1)",
           "%a = arith.constant 1 : i8\nfunc.func private @f()\n#x = 2 : i8\n"
           "%b = arith.addi %a, %a {x = #x} : i8\nfunc.func private @g() "
           "attributes {x = #x}",
           "module {\n%a = arith.constant 1 : i8\nmodule {}\n\"a.use\"(%a) : "
           "(i8) -> ()\n}",
           "\"builtin.module\"() <{sym_name = \"m\"}> ({\n^bb0:\n}) : () -> ()",
           "\"builtin.module\"() ({\n\"gpu.module\"() <{sym_name = \"m\"}> ({\n"
           "gpu.func @k() kernel { gpu.return }\n}) : () -> ()\n}) "
           "{gpu.container_module} : () -> ()",
           "!t = memref<4xf32>\nmemref.global @g : !t\n  = dense<0.0>",
           "func.func private @f()\n  -> i32\n  attributes {\n a.b = "
           "affine_set<(d0) : (d0 >= 0)>\n}",
           "func.func @f() {\nbuiltin.module {\nfunc.func @g() "
           "{\nreturn\n}\n}\nreturn\n}",
           "  func.func @f() {\n    return\n} func.func private @g() // }",
       })
    expectSameIR(text, oracle);
}

TEST(Document, ReadsResources) {
  std::string text =
      "memref.global @g : memref<1xi8> = dense_resource<blob>\n"
      "{-# dialect_resources: { builtin: { blob: \"0x0100000007\" } } #-}";
  EXPECT_THAT(getErrors(text), IsEmpty());
  text.replace(text.find("0x01"), 4, "zz");
  EXPECT_THAT(getErrors(text), ElementsAre(StartsWith("2: syntax")));
}

TEST(Document, KeepsTheNameOfAResourceInEveryUnit) {
  File file("memref.global @a : memref<1xi8> = dense_resource<blob>\n"
            "memref.global @b : memref<1xi8> = dense_resource<blob>");
  file.edit("@b", "@c");
  for (const char *name : {"@a", "@c"})
    EXPECT_THAT(print(file.at(name).unit->getOps().front()),
                HasSubstr("dense_resource<blob>"));
}

TEST(Document, AgreesWithTheUpstreamToolsOnTheCorpus) {
  SKIP_WITHOUT_CORPUS();
  size_t numAccepted = 0, numRejected = 0;
  for (const CorpusFile &corpusFile : listCorpus()) {
    std::string text = readFile(corpusFile.path);
    File file(text);
    auto getChunk = [&](Offset offset) {
      return &file.document.getChunkAt(offset);
    };
    std::set<const Chunk *> ours, foreign, theirs;
    file.document.forEachFinding([&](FindingRef finding) {
      (finding.stored->severity == Severity::Error ? ours : foreign)
          .insert(getChunk(finding.getRange().begin));
    });

    if ((!corpusFile.isAcceptedSplit && !corpusFile.isAcceptedWhole) ||
        StringRef(text).contains("expected-error")) {
      std::string errors =
          runTool({corpusFile.tool, "--allow-unregistered-dialect",
                   "--split-input-file"},
                  text)
              .errors;
      for (StringRef line : llvm::split(errors, '\n')) {
        unsigned number;
        if (line.consume_front("<stdin>:") &&
            !line.consumeInteger(10, number) && line.contains(": error: ") &&
            !line.contains("was not produced"))
          theirs.insert(getChunk(
              file.document.getBuffer().getLineRange(number - 1).begin));
      }
    }
    for (const Chunk &chunk : file.document.getChunks()) {
      // An upstream tool stops at a dialect that it lacks; this reads on.
      if (foreign.contains(&chunk) && !ours.contains(&chunk))
        continue;
      EXPECT_EQ(ours.contains(&chunk), theirs.contains(&chunk))
          << corpusFile.path << ":"
          << file.document.getBuffer().getLine(chunk.getRange().begin) + 1;
      ++(ours.contains(&chunk) ? numRejected : numAccepted);
    }
  }
  EXPECT_GT(numAccepted, 500U);
  EXPECT_GT(numRejected, 100U);
}

TEST(Document, KeepsEachErrorInItsFunction) {
  for (const char *slip :
       {"%x = arith.addi", "scf.execute_region {", "}", "%x = \"unclosed {",
        "%x = arith.constant (1 : i8", "]", "%y = arith.addi %no, %no : i8"}) {
    for (auto [open, close, indent] : {std::tuple("", "", ""),
                                       {"module {\n", "}\n", "  "},
                                       {"module {\n", "}\n", ""}}) {
      std::string text = open;
      for (const char *name : {"a", "b", "c", "d"})
        text += llvm::formatv(
            "{0}func.func @{1}() {{\n{0}  {2}\n{0}  return\n{0}}\n", indent,
            name,
            *name == 'a' || *name == 'd' ? slip : "func.call @a() : () -> ()");
      File file(text + close);
      std::vector<Finding> errors = getReadErrors(file.document);
      // Unless it is indented, the last function may take the module's brace.
      if (*open && !*indent &&
          errors.front().message == "expected '}' to close this module")
        errors.erase(errors.begin());
      ASSERT_EQ(errors.size(), 2U)
          << file.getText().str() << PrintToString(file.getFindings());
      EXPECT_LT(errors[0].range.begin, file.find("func.func @b").begin);
      EXPECT_GT(errors[1].range.begin, file.find("func.func @d").begin);
      EXPECT_TRUE(file.at("@b").unit->isValid() &&
                  file.at("@c").unit->isValid());
    }
  }
}

TEST(Document, SeesAMissingAndAnExtraBraceThatAddUp) {
  File file("func.func @a() {\n  scf.execute_region {\n  return\n}\n"
            "func.func private @b()\n"
            "func.func @c() {\n  }\n  return\n}\n");
  EXPECT_EQ(getReadErrors(file.document).size(), 2U);
  EXPECT_TRUE(file.at("@b").unit->isValid());
}

TEST(Document, ChecksSymbolsAcrossUnits) {
  File file(
      "func.func private @f(i32)\n"
      "func.func @g(%x: i32) {\n  call @f(%x) : (i32) -> ()\n  return\n}");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("@f(i32)", "@f(i64)");
  EXPECT_THAT(file.getFindings(),
              ElementsAre(HasSubstr(
                  "verify 'call': 'func.call' op operand type mismatch")));
  file.edit("@f(i64)", "@g(i64)");
  EXPECT_THAT(file.getFindings(),
              ElementsAre(HasSubstr("redefinition of symbol named 'g'"),
                          HasSubstr("does not reference a valid function")));
  EXPECT_THAT(getErrors(readCase("launch-func-in-loop-unchecked")),
              ElementsAre(HasSubstr("7: verify 'gpu.launch_func'")));
}

TEST(Document, ReportsABrokenAliasOnceWhereItStands) {
  File file("!t = memref<4x>\n!u = tuple<!t>\n#idle = [1,\nfunc.func private "
            "@f(!u)\nfunc.func private @g(!t)");
  EXPECT_THAT(getErrors(file.getText().str()),
              ElementsAre(StartsWith("1: syntax"), StartsWith("3: syntax")));
  file.edit("4x>", "4xf32>");
  file.edit("[1,", "[1]");
  EXPECT_TRUE(isAllValid(file.document));
  EXPECT_THAT(file.getFindings(), IsEmpty());
}

TEST(Document, LetsANamedTypeChangeItsBody) {
  File file("llvm.func @f(!llvm.struct<\"s\", (i32)>)\n// -----\nllvm.func "
            "@f(!llvm.struct<\"s\", (i8)>)");
  EXPECT_THAT(file.getFindings(), IsEmpty());
  file.edit("i32", "i64");
  EXPECT_THAT(file.getFindings(), IsEmpty());
}

TEST(Document, WarnsOnceOfADialectThatItLacks) {
  File file(readCase("lsp-unregistered-custom-op") +
            "func.func @third() {\n  acme.stop\n}");
  EXPECT_THAT(file.getFindings(),
              ElementsAre(StartsWith("unknown-dialect 'acme.step'")));
  EXPECT_TRUE(file.at("@good(").unit->isValid());
}

TEST(Document, TakesTheAttributesOfADialectThatItLacks) {
  File file(
      "#bank = #acme.bank<1>\nfunc.func @f(%m: memref<2xf32, #bank>) {\n"
      "  %c = \"a.b\"() {v = #acme.value<3> : i32} : () -> i32\n  return\n}\n"
      "func.func @g() {\n  acme.step\n}");
  EXPECT_THAT(file.getFindings(),
              ElementsAre(StartsWith("unknown-dialect 'acme.step'")));
  Query query = file.at("%m");
  EXPECT_EQ(query.unit->spell(query.unit->getNamesIn(query.unit->getRange())[0]
                                  .getValue()
                                  .getType()),
            "memref<2xf32, #bank>");
}

TEST(Document, TakesFilesAsTheyAreSaved) {
  for (const char *name :
       {"lsp-comment-ruler-splits-file", "lsp-custom-memory-space",
        "lsp-utf8-bom", "lsp-fir-server-lacks-memref", "lsp-typing-sample",
        "launch-func-result-number", "gpu-func-generic-no-attribution-count",
        "cuf-launch-config"})
    EXPECT_THAT(getErrors(readCase(name)), IsEmpty()) << name;
  EXPECT_THAT(getErrors(readCase("lsp-cr-line-endings")),
              ElementsAre(StartsWith("3: syntax '%x'")));
  for (const char *name :
       {"lsp-error-with-foreign-loc", "lsp-error-with-line-zero-loc"})
    EXPECT_THAT(getErrors(readCase(name)),
                ElementsAre(StartsWith("3: verify 'return'")));
  EXPECT_THAT(
      getErrors("func.func @f() {\n %a = arith.constant 1 : i8 loc(unknown)\n"
                " return %a : i8 loc(unknown)\n} loc(unknown)"),
      ElementsAre(StartsWith("3: verify 'return'")));
  EXPECT_THAT(
      getErrors(
          "// \xFF\xFE\nfunc.func private @f() attributes {a = \"\xC3\"}"),
      IsEmpty());
  EXPECT_THAT(getErrors("func.func\xC2\xA0private @f()"),
              ElementsAre(HasSubstr("U+00A0")));
  EXPECT_THAT(getErrors("\x1B[1mfunc.func private @f()"),
              ElementsAre(HasSubstr("colour code")));
  EXPECT_THAT(getErrors(std::string("\xFF\xFE"
                                    "f\0u\0",
                                    6)),
              ElementsAre(HasSubstr("not UTF-8")));
}

TEST(Document, GivesMalformedLaunchesAnExactError) {
  const std::pair<const char *, const char *> cases[] = {
      {"launch-four-sizes",
       "'blocks' needs three sizes, for x, y and z, but has 4"},
      {"launch-two-thread-ids",
       "syntax '(%ti, %tj)': 'threads' needs three ids"},
      {"launch-result-without-async", "needs the 'async' keyword"},
      {"async-deps-without-token",
       "a launch with dependencies needs the 'async' keyword"},
      {"launch-partial-cluster", "cluster size must be all present"},
      {"launch-empty-body", "empty"},
      {"launch-generic-empty-region", "empty"},
      {"forward-use-then-block-error", "expected operation name"}};
  for (auto [name, message] : cases)
    EXPECT_THAT(getErrors(readCase(name)), ElementsAre(HasSubstr(message)))
        << name;
}

TEST(Document, TurnsACrashIntoAnError) {
  // The parser recurses for each minus sign, with no bracket to count.
  std::string overflow =
      "func.func private @a() attributes {m = affine_map<(d0) -> (";
  for (int i = 0; i < 2000000; ++i)
    overflow += "- ";
  File file(overflow + "d0)>}\nfunc.func private @b()");
  EXPECT_THAT(
      file.getFindings(),
      ElementsAre("syntax 'func.func': MLIR crashed while parsing this"));
  EXPECT_TRUE(file.at("@b").unit->isValid());
  file.edit("@b()", "@b(i32)");
  EXPECT_EQ(file.getFindings().size(), 1U);
}

TEST(Document, ForgetsACrashThatCameFromTheModuleAround) {
  // MLIR crashes when it compares these two entries.
  auto head = [](const char *width) {
    return std::string(
               "module attributes {dlti.dl_spec = #dlti.dl_spec<f64 = dense<") +
           width + "> : vector<2xi64>>} {\n";
  };
  std::string inner = head("64") + "}\n";
  File file(head("32") + inner + "} // outer\n// -----\n" + inner);
  EXPECT_THAT(file.getFindings(), ElementsAre(HasSubstr("MLIR crashed")));
  file.edit(head("32"), "module {\n");
  EXPECT_THAT(file.getFindings(), IsEmpty());
}

TEST(Document, StatesItsLimitOfNesting) {
  auto nest = [](int depth, const std::string &open, const char *core,
                 const char *close) {
    std::string before, after;
    while (depth--) {
      before += open;
      after += close;
    }
    return before + core + after;
  };
  for (int depth : {1500, 100000}) {
    for (const std::string &text :
         {"func.func private @f(" + nest(depth, "tuple<", "i8", ">") + ")",
          "#a = " + nest(depth, "[", "1", "]"),
          nest(depth, "module {", "", "}"),
          "func.func @f(%c: i1) {" + nest(depth, "scf.if %c {", "", "}") +
              "return }"})
      runOnDeepStack([&] {
        if (depth < 2000)
          EXPECT_THAT(getErrors(text), IsEmpty());
        else
          EXPECT_THAT(getErrors(text), ElementsAre(HasSubstr("too-large")));
      });
  }
}
