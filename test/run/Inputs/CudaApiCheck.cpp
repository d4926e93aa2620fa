//===- CudaApiCheck.cpp - Our declarations against cuda.h -----------------===//
//
// Fails to compile where server/runtime/CudaApi.h or a function's parameters
// differ from NVIDIA's headers.
//
//===----------------------------------------------------------------------===//

#include "server/runtime/CudaDriver.h"

namespace ours = mlir::gpulsp;

// This comes first, since cuda.h makes some of the names macros.
#define CONSTANT(name) constexpr unsigned our##name = ours::name;
#include "CudaConstants.inc"
#undef CONSTANT

#include <cudaTypedefs.h>

#define CONSTANT(name) static_assert(our##name == unsigned(name));
#include "CudaConstants.inc"

#define SAME_FIELD(type, field)                                                \
  static_assert(sizeof(ours::type) == sizeof(type) &&                          \
                offsetof(ours::type, field) == offsetof(type, field))
SAME_FIELD(CUlaunchAttribute, value.clusterDim.z);
SAME_FIELD(CUlaunchConfig, sharedMemBytes);
SAME_FIELD(CUlaunchConfig, hStream);
SAME_FIELD(CUlaunchConfig, attrs);
SAME_FIELD(CUlaunchConfig, numAttrs);
SAME_FIELD(CUtensorMap, opaque);

template <typename... Ours, typename... Theirs>
static constexpr bool arePassedAlike(void (*)(Ours...),
                                     CUresult (*)(Theirs...)) {
  return ((sizeof(Ours) == sizeof(Theirs) &&
           std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>) &&
          ...);
}

namespace mlir::gpulsp {
#define SAME_PARAMETERS(name, version, suffix, ...)                            \
  static_assert(arePassedAlike(static_cast<void (*)(__VA_ARGS__)>(nullptr),    \
                               PFN_##name##_v##version()));
GPULSP_CUDA_FUNCTIONS(SAME_PARAMETERS)
} // namespace mlir::gpulsp
