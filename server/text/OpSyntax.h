//===- OpSyntax.h - Find the parts of an op in its text -------------------===//
//
// They give sense only for text that parses, but take any.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_TEXT_OPSYNTAX_H
#define GPULSP_SERVER_TEXT_OPSYNTAX_H

#include "server/text/Lexer.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::gpulsp {

/// Reads from the name of a launch, a function or a module to the `{` of its
/// first region, and returns that.
Token skipToRegion(Lexer &lexer);

/// That region, with its braces. `op` starts at the op's name.
TextRange findRegion(StringRef text, TextRange op);

/// Reads the label that may start a region, and returns its `:` if there is
/// one.
Token skipBlockLabel(Lexer &lexer);

/// The entries of the dictionary whose `{` the lexer has just read.
SmallVector<TextRange> readDictionary(Lexer &lexer);

/// Reads on to the `>` that closes the `<` just read, and returns it.
Token skipAngleBrackets(Lexer &lexer);

/// The edit that gives the op the attribute `entry`, for an op that writes its
/// attributes as a module does. `op` starts at its name.
TextEdit addModuleAttribute(StringRef text, TextRange op, StringRef entry);

/// Reads `%a` or `%a#1`, if that is next.
std::optional<TextRange> readValueUse(Lexer &lexer);

/// Extends the use of a value over a `#1` that follows it.
TextRange withResultNumber(StringRef text, TextRange name);

/// The end of the line of `offset`, if only a comment is left on it. Otherwise
/// `offset`.
Offset skipTrailingComment(StringRef text, Offset offset);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_TEXT_OPSYNTAX_H
