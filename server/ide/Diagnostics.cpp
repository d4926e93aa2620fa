//===- Diagnostics.cpp - All findings of a document -----------------------===//

#include "server/ide/Diagnostics.h"
#include "server/ide/Expectations.h"
#include "server/ide/Suppressions.h"
#include "server/ide/checks/Checks.h"
#include "server/ide/run/RunComment.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpulsp;

static void sortByPlace(std::vector<Finding> &findings) {
  llvm::stable_sort(findings, [](const Finding &a, const Finding &b) {
    return std::pair(a.range.begin, a.code) < std::pair(b.range.begin, b.code);
  });
}

static void addNearest(std::vector<FindingRef> &candidates, Offset focus,
                       std::vector<Finding> &findings) {
  // Distance, then position, so that ties fall the same way every time.
  std::vector<std::pair<Offset, unsigned>> order;
  order.reserve(candidates.size());
  for (auto [i, candidate] : llvm::enumerate(candidates))
    order.emplace_back(
        llvm::AbsoluteDifference(candidate.getRange().begin, focus), i);
  auto cut = order.begin() + maxPublishedPerCheck;
  std::nth_element(order.begin(), cut, order.end());
  std::iter_swap(order.begin(), std::min_element(order.begin(), cut));

  size_t nearest = findings.size();
  for (auto [distance, i] : llvm::make_range(order.begin(), cut))
    findings.push_back(candidates[i].get());
  findings[nearest].message += llvm::formatv(
      " ({0} more like this, further from the last edit, are left out; "
      "'mlir-gpu-lsp check' prints all)",
      order.end() - cut);
}

std::vector<Finding> gpulsp::getDiagnostics(Document &document,
                                            const Settings &settings,
                                            std::optional<Offset> focus) {
  document.update();
  document.runChecks([&](const Unit &unit, const Part &part,
                         SymbolIndex &symbols, std::vector<Finding> &findings) {
    CheckContext context = {document.getBuffer(), unit, symbols, settings,
                            findings};
    runChecks(context, part);
  });

  std::vector<Finding> findings;
  llvm::SmallMapVector<StringRef, std::vector<FindingRef>, 4> byCode;
  llvm::StringSet<> unknownDialects;
  Suppressions suppressions(document, settings);
  auto add = [&](FindingRef ref) {
    if (suppressions.hides(ref))
      return;
    const Finding &finding = *ref.stored;
    if (!llvm::is_contained(
            {codes::syntax, codes::verify, codes::unknownDialect},
            finding.code))
      byCode[finding.code].push_back(ref);
    else if (finding.code != codes::unknownDialect ||
             unknownDialects.insert(finding.message).second)
      findings.push_back(ref.get());
  };
  document.forEachFinding(add);
  // No check sees a comment, as an edit to one leaves every unit as it is.
  std::vector<Finding> inComments;
  RunComment::check(document, inComments);
  for (const Finding &finding : inComments)
    add({&finding, nullptr});

  for (std::vector<FindingRef> &alike : llvm::make_second_range(byCode)) {
    if (focus && alike.size() > maxPublishedPerCheck)
      addNearest(alike, *focus, findings);
    else
      for (FindingRef ref : alike)
        findings.push_back(ref.get());
  }
  sortByPlace(findings);
  removeExpectedErrors(document.getBuffer(), findings);
  return findings;
}

std::vector<Finding> gpulsp::getErrors(Document &document, Settings settings) {
  settings.wantsOnlyErrors = true;
  std::vector<Finding> findings = getDiagnostics(document, settings);
  document.forgetChecks();
  llvm::erase_if(findings, [](const Finding &finding) {
    return finding.severity != Severity::Error;
  });
  return findings;
}

std::vector<Finding> gpulsp::getReadErrors(const Document &document) {
  std::vector<Finding> errors;
  document.forEachFinding([&](FindingRef ref) {
    if (llvm::is_contained({codes::syntax, codes::verify, codes::tooLarge},
                           ref.stored->code))
      errors.push_back(ref.get());
  });
  sortByPlace(errors);
  removeExpectedErrors(document.getBuffer(), errors);
  return errors;
}
