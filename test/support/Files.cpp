//===- Files.cpp - The inputs of the tests --------------------------------===//

#include "test/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace mlir::gpulsp;

std::string test::readFile(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

std::string test::getSourcePath(const std::string &relative) {
  return GPULSP_SOURCE_DIR "/" + relative;
}

std::string test::readCase(const std::string &name) {
  return readFile(getSourcePath("test/cases/" + name + ".mlir"));
}

std::vector<std::string> test::listCases() {
  std::vector<std::string> names;
  std::filesystem::path folder = getSourcePath("test/cases");
  for (const auto &entry :
       std::filesystem::recursive_directory_iterator(folder))
    if (entry.is_regular_file())
      names.push_back(
          entry.path().lexically_relative(folder).replace_extension());
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<test::CorpusFile> test::listCorpus() {
  const char *folder = std::getenv("GPULSP_CORPUS");
  if (!folder)
    return {};
  std::string table = readFile(folder + std::string("/files.tsv"));
  std::vector<CorpusFile> files;
  for (llvm::StringRef row : llvm::drop_begin(
           llvm::split(llvm::StringRef(table).rtrim('\n'), '\n'))) {
    auto cells = llvm::to_vector(llvm::split(row, '\t'));
    if (cells.size() != 6)
      throw std::runtime_error("a row of files.tsv does not have six cells: " +
                               row.str());
    // A file without a tool is not IR.
    if (!cells[3].empty())
      files.push_back({(folder + ("/" + cells[0])).str(),
                       static_cast<unsigned>(std::stoul(cells[2].str())),
                       cells[3].str(), cells[4] == "yes", cells[5] == "yes"});
  }
  return files;
}

test::ToolResult test::runTool(std::vector<std::string> command,
                               const std::string &input) {
  if (command[0].find('/') == std::string::npos)
    command[0] = GPULSP_LLVM_TOOLS_DIR "/" + command[0];
  llvm::SmallString<128> paths[3];
  llvm::FileRemover removers[3];
  for (int i = 0; i < 3; ++i) {
    if (llvm::sys::fs::createTemporaryFile("test", "", paths[i]))
      throw std::runtime_error("cannot make a temporary file");
    removers[i].setFile(paths[i]);
  }
  std::ofstream(paths[0].c_str(), std::ios::binary) << input;
  int status = llvm::sys::ExecuteAndWait(
      command[0], std::vector<llvm::StringRef>(command.begin(), command.end()),
      std::nullopt, {paths[0].str(), paths[1].str(), paths[2].str()});
  return {status, readFile(paths[1].c_str()), readFile(paths[2].c_str())};
}

unsigned mlir::gpulsp::test::getNumSeeds(unsigned usual) {
  const char *chosen = std::getenv("GPULSP_SEEDS");
  return chosen ? std::atoi(chosen) : usual;
}
