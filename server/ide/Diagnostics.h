//===- Diagnostics.h - All findings of a document -------------------------===//

#ifndef GPULSP_SERVER_IDE_DIAGNOSTICS_H
#define GPULSP_SERVER_IDE_DIAGNOSTICS_H

#include "server/ide/Query.h"

namespace mlir::gpulsp {

/// An editor is sent no more findings of one check than this.
constexpr size_t maxPublishedPerCheck = 200;

/// Updates the document and its checks, and returns the findings in the order
/// of the text. With a `focus`, only those findings of each check that are
/// nearest to it are kept, and the nearest says how many are not.
std::vector<Finding> getDiagnostics(Document &document,
                                    const Settings &settings,
                                    std::optional<Offset> focus = std::nullopt);

/// The same, but of errors alone, which is quicker.
std::vector<Finding> getErrors(Document &document, Settings settings);

/// The errors that keep some of the text from being read, without any checks.
std::vector<Finding> getReadErrors(const Document &document);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_DIAGNOSTICS_H
