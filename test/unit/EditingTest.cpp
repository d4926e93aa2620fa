//===- EditingTest.cpp - Any edits against opening the text afresh --------===//

#include "server/text/Lexer.h"
#include "test/unit/Oracle.h"
#include "test/unit/RandomProgram.h"
#include <random>

using namespace mlir;
using namespace mlir::gpulsp;
using namespace mlir::gpulsp::test;
using namespace testing;

/// No function is read in passages.
static constexpr DocumentOptions whole = {.hugeUnitSize = 1 << 30};

/// All that the features read: findings, IR, and where its parts stand.
static std::string describe(File &file) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Finding &finding : getDiagnostics(file.document, file.settings)) {
    // MLIR looks for the end of a `#a.b<` through all that follows, comments
    // too, so which bracket it blames depends on how much it is given.
    if (StringRef(finding.message).contains("pretty dialect name"))
      continue;
    out << finding.range.begin << "-" << finding.range.end << " "
        << finding.message << "\n";
    for (const Finding::Related &note : finding.related)
      out << "  " << note.range.begin << " " << note.message << "\n";
  }
  for (const Chunk &chunk : file.document.getChunks()) {
    for (const Unit &unit : chunk.getUnits()) {
      out << "unit " << unit.getRange().begin << "-" << unit.getRange().end
          << " " << static_cast<int>(unit.getState()) << "\n";
      if (!unit.isValid() || unit.getLayout().isModule())
        continue;
      for (Operation *op : unit.getOps())
        out << print(op) << "\n";
      for (const OpText &op : unit.getOpsIn(unit.getRange()))
        out << op.op->getName() << " " << op.range.begin << " " << op.name.begin
            << " " << op.range.end << "\n";
      for (const Name &name : unit.getNamesIn(unit.getRange()))
        if (mlir::Value value = name.getValue())
          out << name.range.begin << ">" << unit.getDefinition(value).begin
              << " ";
    }
  }
  return text;
}

static std::vector<Token> getTokens(StringRef text) {
  std::vector<Token> tokens;
  Lexer lexer(text);
  while (Token token = lexer.nextOrComment())
    tokens.push_back(token);
  return tokens;
}

/// Makes a slip such as typing makes, and returns the edit that undoes it.
static TextEdit slip(File &file, std::mt19937 &random) {
  const TextBuffer &buffer = file.document.getBuffer();
  std::vector<Token> tokens = getTokens(file.getText());
  Token token = tokens[random() % tokens.size()];
  Token other = tokens[random() % tokens.size()];
  for (int tries = 0; tries < 50 && other.kind != token.kind; ++tries)
    other = tokens[random() % tokens.size()];
  TextRange here = {token.range.begin, token.range.begin};
  TextRange line = buffer.withWholeLines(buffer.getLineAt(here.begin));
  const char *const keys[] = {"{",      "}", "(", ")", "\"", "//",
                              "\n",     " ", "<", "x", "%",  "\n// -----\n",
                              "// a\n", "-"};

  TextEdit edit;
  switch (random() % 8) {
  case 0:
    edit = {token.range, ""};
    break;
  case 1:
    edit = {here, keys[random() % std::size(keys)]};
    break;
  case 2:
    edit = {line, ""};
    break;
  case 3:
    edit = {{line.begin, line.begin},
            buffer[buffer.getLineAt(other.range.begin)].str() + "\n"};
    break;
  case 4:
    edit = {{line.begin, line.begin}, keys[random() % std::size(keys)]};
    break;
  default:
    edit = {token.range, other.text.str()};
  }
  std::string before = buffer[edit.range].str();
  return {
      {edit.range.begin, file.document.replace(edit.range, edit.text).newEnd},
      before};
}

static void expectEditsLeaveNoTrace(const std::string &text, unsigned seed,
                                    DocumentOptions options, int numSteps) {
  std::mt19937 random(seed);
  File file(text, options);
  std::vector<TextEdit> undos;
  for (int step = 0; step < numSteps; ++step) {
    std::string before = file.getText().str();
    do {
      if (undos.size() > random() % 3) {
        file.document.replace(undos.back().range, undos.back().text);
        undos.pop_back();
      } else {
        undos.push_back(slip(file, random));
      }
    } while (random() % 8 == 0);
    File fresh(file.getText().str(), whole);
    TextChange change = findChange(before, file.getText());
    ASSERT_EQ(describe(file), describe(fresh))
        << "seed " << seed << ", step " << step << ": '"
        << change.before.in(before).str() << "' at " << change.before.begin
        << " became '"
        << file.getText().slice(change.before.begin, change.newEnd).str()
        << "' in\n"
        << file.getText().str();
  }
}

TEST(Editing, LeavesNoTraceInRandomPrograms) {
  for (unsigned seed = 0; seed < getNumSeeds(12) && !HasFailure(); ++seed)
    expectEditsLeaveNoTrace(generateProgram(seed), seed, {}, 40);
}

TEST(Editing, LeavesNoTraceWhenFunctionsAreReadInPassages) {
  for (unsigned seed = 0; seed < getNumSeeds(20) && !HasFailure(); ++seed)
    expectEditsLeaveNoTrace(generateProgram(seed), seed, {.hugeUnitSize = 0},
                            40);
}

TEST(Editing, LeavesNoTraceInGenericForm) {
  for (unsigned seed = 0; seed < getNumSeeds(4) && !HasFailure(); ++seed) {
    Oracle oracle;
    expectEditsLeaveNoTrace(print(*oracle.parse(generateProgram(seed))), seed,
                            {.hugeUnitSize = seed % 2 * 500}, 40);
  }
}

/// Large enough for threads. Each launch waits for the one before it.
static std::string generateModel(unsigned numLaunches, bool isInLoop = false) {
  std::string host = "%t0 = gpu.wait async\n";
  for (unsigned i = 0; i < numLaunches; ++i)
    host += llvm::formatv("  %b{0} = memref.alloc() : memref<4xindex>\n"
                          "  %n{0} = arith.divui %n, %one : index\n"
                          "  %t{1} = gpu.launch async [%t{0}] {2} {{\n"
                          "    %x = arith.addi %n{3}, %tx : index\n"
                          "    memref.store %x, %b{0}[%tx] : memref<4xindex>\n"
                          "    gpu.terminator\n  }\n",
                          i, i + 1, launchHeader.substr(10), i / 2);
  if (isInLoop)
    host = "scf.for %step = %one to %n step %one {\n" + host + "}";
  return withLaunch("%n: index", host, "");
}

TEST(Editing, LeavesNoTraceInAFunctionReadOnAllCores) {
  for (unsigned seed = 0; seed < getNumSeeds(2) && !HasFailure(); ++seed)
    expectEditsLeaveNoTrace(generateModel(300, seed % 2), seed,
                            {.hugeUnitSize = 4 << 10}, 12);
}

TEST(Editing, ReadsAHugeFunctionInSlices) {
  for (bool isInLoop : {false, true}) {
    File file(generateModel(300, isInLoop), {.hugeUnitSize = 4 << 10});
    Query query = file.at("%n299 =");
    ASSERT_TRUE(query.unit->isValid());
    // The parser counts lines from the start of the text that it is given.
    EXPECT_LT(
        cast<FileLineColLoc>(query.unit->getOpAt(query.cursor)->op->getLoc())
            .getLine(),
        200U);
  }
}

TEST(Editing, KeepsTheRestOfAHugeFunctionWhileOpsAreTyped) {
  File file(generateModel(300), {.hugeUnitSize = 4 << 10});
  auto getFunction = [&] { return file.at("@host").unit->getOps().front(); };
  getFunction()->setDiscardableAttr("mark",
                                    UnitAttr::get(getFunction()->getContext()));
  auto type = [&](StringRef after, StringRef keys) {
    Offset cursor = file.find(after).end;
    for (const char &key : keys) {
      cursor =
          file.document.replace({cursor, cursor}, StringRef(&key, 1)).newEnd;
      file.document.update();
    }
    ASSERT_TRUE(file.at("@host").unit->isValid()) << keys.str();
    EXPECT_TRUE(getFunction()->hasAttr("mark")) << keys.str();
  };
  type("index) {", "\n  %two = arith.constant 2 : index");
  type("%one = arith.constant 1", "6");
  type("%n150 = arith.divui %n, %one : index",
       "\n  %sum = arith.addi %n150, %two : index");
  type("%n20 = arith.divui %n", "19");
  type("%x = arith.addi %n75, %tx : index",
       "\n    scf.for %i = %x to %tx step %two {\n    }");
  File fresh(file.getText().str(), whole);
  getFunction()->removeAttr("mark");
  EXPECT_EQ(describe(file), describe(fresh));
}

TEST(Editing, LeavesNoTraceInTheCorpusReadInPassages) {
  SKIP_WITHOUT_CORPUS();
  for (const CorpusFile &file : listCorpus()) {
    SCOPED_TRACE(file.path);
    std::string text = readFile(file.path);
    if (text.size() > 16 << 10)
      continue;
    File sliced(text, {.hugeUnitSize = 0}), fresh(text, whole);
    ASSERT_EQ(describe(sliced), describe(fresh));
    for (unsigned seed = 0; seed < getNumSeeds(0) && !HasFailure(); ++seed)
      expectEditsLeaveNoTrace(text, seed, {.hugeUnitSize = 0}, 10);
  }
}

TEST(Editing, LeavesNoTraceAcrossSymbols) {
  for (unsigned seed = 0; seed < getNumSeeds(1); ++seed)
    for (const char *name :
         {"mutable-global-cloned", "same-module-same-function",
          "lsp-typing-sample", "callee-has-launch-defined-after",
          "leaf-name-picks-wrong-symbol"})
      if (!HasFailure())
        expectEditsLeaveNoTrace(readCase(name), seed,
                                {.hugeUnitSize = seed % 2 * 100000}, 80);
}

TEST(Editing, LeavesNoTraceOfRareSlips) {
  using Edits = std::vector<std::pair<const char *, const char *>>;
  const std::string counter = readCase("mutable-global-cloned");
  const std::string loop =
      withLaunch("",
                 "%r = scf.for %i = %one to %one step %one iter_args(%s = "
                 "%one) -> index {\n scf.yield %s : index\n}",
                 "");
  for (const auto &[text, edits] : std::vector<std::pair<std::string, Edits>>{
           // The broken text no longer mentions the global.
           {counter,
            {{"%g = memref.get_global @counter : memref<1xindex>\n  %v",
              "%v"}}},
           // With a brace amiss in another chunk, a marker counts anywhere.
           {"}\n// -----\n" + loop, {{"%r =", "%r =\n// -----\n"}}},
           // An op that is not closed has not yet defined its results.
           {loop,
            {{"  return", "%r = scf.execute_region -> index {\n  return"}}},
           {loop, {{"index\n}", "index\n"}, {"index\n\n", "index\n}\n"}}},
           {"func.func @f() {\n  return\n}", {{"return", "loc"}}},
           // Unreachable code uses a value ahead of its definition.
           {withLaunch(
                "",
                "scf.execute_region {\n scf.yield\n^dead:\n %u = arith.addi "
                "%late, %late : index\n scf.yield\n}\n%gap = arith.constant 2 "
                ": index\n%late = arith.constant 3 : index",
                ""),
            {{"constant 3", "constant 4"}}}}) {
    File file(text, {.hugeUnitSize = 0});
    for (auto [before, after] : edits) {
      file.edit(before, after);
      File fresh(file.getText().str(), whole);
      EXPECT_EQ(describe(file), describe(fresh)) << file.getText().str();
    }
  }
}

TEST(Editing, ParsesNothingForACommentBetweenOps) {
  File file(withLaunch("", "%two = arith.constant 2 : index", ""),
            {.hugeUnitSize = 0});
  auto getOp = [&] {
    return file.at("%two").unit->getOpAt(file.find("%two").begin)->op;
  };
  getOp()->setDiscardableAttr("mark", UnitAttr::get(getOp()->getContext()));

  Offset cursor = file.find("2 : index").end;
  for (const char &key : StringRef(" // a {\n")) {
    cursor = file.document.replace({cursor, cursor}, StringRef(&key, 1)).newEnd;
    file.document.update();
  }
  EXPECT_TRUE(getOp()->removeAttr("mark"));
  File fresh(file.getText().str(), whole);
  EXPECT_EQ(describe(file), describe(fresh));
}

TEST(Editing, ReplacesTheContextAfterManyPatches) {
  std::string digits(100'000, '1');
  File file(withLaunch(
      "", "%t = arith.constant {note = \"" + digits + "\"} 0 : index", ""));
  auto getOp = [&] { return file.at("@host").unit->getOps().front(); };
  getOp()->setDiscardableAttr("mark", UnitAttr::get(getOp()->getContext()));
  file.edit("\"1", "\"11");
  EXPECT_TRUE(getOp()->hasAttr("mark"));
  for (int i = 0; i < 30; ++i)
    file.edit("\"1", "\"11");
  EXPECT_FALSE(getOp()->hasAttr("mark"));
}

TEST(Editing, ParsesOnlyWhatChanged) {
  std::string body = "memref.store %tx, %m[%tx] : memref<?xindex>";
  File file(withLaunch("%m: memref<?xindex>", "", body, "a") +
                withLaunch("%m: memref<?xindex>", "", body, "b"),
            {.hugeUnitSize = 0});
  auto getOp = [&](StringRef name) {
    return file.at(name).unit->getOps().front();
  };
  // A mark that parsing again would lose.
  for (const char *name : {"@a", "@b"})
    getOp(name)->setDiscardableAttr("mark",
                                    UnitAttr::get(getOp(name)->getContext()));

  file.edit("store %tx", "store %no");
  EXPECT_THAT(file.getFindings(), ElementsAre(StartsWith("syntax '%no'")));
  file.edit("store %no", "store %ty");
  EXPECT_TRUE(getOp("@a")->hasAttr("mark"));
  file.edit("@a(%m", "@a( %m");
  file.edit("func.func @b", "// A comment.\nfunc.func @b");
  EXPECT_FALSE(getOp("@a")->hasAttr("mark"));
  EXPECT_TRUE(getOp("@b")->hasAttr("mark"));
}

TEST(TextBuffer, KeepsItsLinesThroughEdits) {
  std::mt19937 random(1);
  const char *const pieces[] = {"\r", "\n", "\r\n",
                                "a",  "",   "\xF0\x9F\x98\x80"};
  TextBuffer buffer;
  for (int step = 0; step < 3000; ++step) {
    Offset begin = random() % (buffer.size() + 1);
    Offset end = std::min<Offset>(buffer.size(), begin + random() % 5);
    buffer.replace({begin, end}, pieces[random() % std::size(pieces)]);
    TextBuffer fresh(buffer.getText().str());
    ASSERT_EQ(buffer.getNumLines(), fresh.getNumLines());
    for (unsigned line = 0; line < fresh.getNumLines(); ++line)
      ASSERT_EQ(buffer.getLineRange(line), fresh.getLineRange(line));
  }
}
