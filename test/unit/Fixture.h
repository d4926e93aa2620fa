//===- Fixture.h - Documents for unit tests -------------------------------===//

#ifndef GPULSP_TEST_UNIT_FIXTURE_H
#define GPULSP_TEST_UNIT_FIXTURE_H

#include "passes/Registry/Registry.h"
#include "server/ide/Diagnostics.h"
#include "test/support/Files.h"
#include "llvm/Support/FormatVariadic.h"
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace mlir::gpulsp::test {

inline const DialectRegistry &getRegistry() {
  static const DialectRegistry registry = [] {
    DialectRegistry all;
    registerDialects(all);
    return all;
  }();
  return registry;
}

/// A document that is always up to date.
struct File {
  explicit File(std::string text, DocumentOptions options = {})
      : document(getRegistry(), std::move(text), options) {
    document.update();
  }

  StringRef getText() const { return document.getText(); }

  /// The first `needle` in the text.
  TextRange find(StringRef needle) const {
    size_t begin = getText().find(needle);
    if (begin == StringRef::npos)
      throw std::runtime_error("the file has no '" + needle.str() + "'");
    return {static_cast<Offset>(begin),
            static_cast<Offset>(begin + needle.size())};
  }
  Query at(StringRef needle, Offset into = 0) const {
    return Query(document, settings, find(needle).begin + into);
  }
  void edit(StringRef before, StringRef after) {
    document.replace(find(before), after);
    document.update();
  }

  /// Each as `code 'marked text': message`.
  std::vector<std::string> getFindings(StringRef onlyCode = "") {
    std::vector<std::string> lines;
    for (const Finding &finding : getDiagnostics(document, settings))
      if (onlyCode.empty() || finding.code == onlyCode)
        lines.push_back((finding.code + " '" + finding.range.in(getText()) +
                         "': " + finding.message)
                            .str());
    return lines;
  }

  Document document;
  Settings settings;
};

/// The header of a launch whose sizes are all `%one`.
inline const std::string launchHeader =
    "gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one) "
    "threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one)";

/// A function with `%one`, then `host`, then a launch of `body`.
inline std::string withLaunch(const std::string &arguments,
                              const std::string &host, const std::string &body,
                              const std::string &name = "host") {
  return "func.func @" + name + "(" + arguments +
         ") {\n  %one = arith.constant 1 : index\n  " + host + "\n  " +
         launchHeader + " {\n    " + body +
         "\n    gpu.terminator\n  }\n  return\n}\n";
}

} // namespace mlir::gpulsp::test

#endif // GPULSP_TEST_UNIT_FIXTURE_H
