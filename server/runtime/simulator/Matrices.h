//===- Matrices.h - Tensor-core operations --------------------------------===//
//
// Each is called by all lanes of a warp, with that lane's part of the operands.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_MATRICES_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_MATRICES_H

#include "server/runtime/Program.h"

namespace mlir::gpulsp::runtime {

struct Multiplication {
  /// A, B, C and the result.
  const Fragment *fragments;
  /// This lane's part of the first three, back to back, and of the result.
  const char *inputs;
  char *output;
  /// Whether a sum is held to the finite numbers of its type.
  bool saturates = false;
  /// For single bits: whether they are combined by xor, not by and.
  bool usesXor = false;
  /// If A holds only half of its columns: this lane's indices of those, and
  /// which lanes of a quad have the indices that count.
  bool isSparse = false;
  uint32_t metadata = 0, selector = 0;
};
void multiplyMatrices(SiteId site, Multiplication operands);

/// `movmatrix`, on this lane's two elements of an 8x8 matrix.
uint32_t transposeMatrix(SiteId site, uint32_t pair);

} // namespace mlir::gpulsp::runtime

extern "C" {

void gpulspLoadMatrix(uint32_t site, const mlir::gpulsp::Fragment *fragment,
                      char *matrix, uint32_t stride, uint32_t isColumnMajor,
                      const mlir::gpulsp::Subscript *subscript, char *elements);
void gpulspStoreMatrix(uint32_t site, const mlir::gpulsp::Fragment *fragment,
                       char *matrix, uint32_t stride, uint32_t isColumnMajor,
                       const mlir::gpulsp::Subscript *subscript,
                       const char *elements);
/// `ldmatrix`: each group of 8 lanes names the rows of one 8x8 matrix.
void gpulspLoadMatrixRows(uint32_t site, char *row, uint32_t numMatrices,
                          uint32_t isTransposed, uint16_t *output);
/// `stmatrix`, its reverse.
void gpulspStoreMatrixRows(uint32_t site, char *row, uint32_t numMatrices,
                           uint32_t isTransposed, uint16_t *input);

} // extern "C"

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_MATRICES_H
