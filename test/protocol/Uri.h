//===- Uri.h - The file that most tests open ------------------------------===//

#ifndef GPULSP_TEST_PROTOCOL_URI_H
#define GPULSP_TEST_PROTOCOL_URI_H

#include <string>

namespace mlir::gpulsp::test {

inline const std::string uri = "file:///a.mlir";

} // namespace mlir::gpulsp::test

#endif // GPULSP_TEST_PROTOCOL_URI_H
