//===- Rewrites.h - The functions behind the steps ------------------------===//
//
// By the file that defines them. `Pipeline.cpp` has their order.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_PASSES_LOWERING_REWRITES_H
#define GPULSP_PASSES_LOWERING_REWRITES_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "passes/Lowering/Step.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::gpulsp {

// Async.cpp

/// Runs `async` regions and functions where they stand, which is one of the
/// orders that they allow.
void inlineAsyncOps(ModuleOp module);

// Collectives.cpp

/// Rewrites reductions and other ops of a warp or block to shuffles of 32 bits,
/// barriers and workgroup memory.
LogicalResult expandCollectives(gpu::GPUModuleOp module, StepContext &context);

// Conversions.cpp

/// The passes go by name, so they must have been registered.
LogicalResult runPasses(Operation *root, StringRef pipeline);
bool usesDialect(Operation *root, StringRef name);
/// Replaces types everywhere in `root`, even inside other types. `replace`
/// returns null to keep one.
void replaceTypes(Operation *root, function_ref<Type(Type)> replace);
/// For the host too, whose descriptors must have the device's address spaces.
void configureTypes(LLVMTypeConverter &converter);

LogicalResult outlineKernels(ModuleOp module, StepContext &context);
LogicalResult lowerNvgpuOps(Operation *root);
LogicalResult lowerVectorOps(Operation *root);
LogicalResult expandMemRefOps(Operation *root);
LogicalResult expandArithmetic(Operation *root);
/// For the math ops that LLVM has no intrinsic for.
LogicalResult callLibm(ModuleOp module);
LogicalResult convertGpuToNvvm(gpu::GPUModuleOp kernels);
LogicalResult convertToLLVM(Operation *root);
/// Strips each location down to its line and column.
void keepOnlyPositions(Operation *root);

// Expansions.cpp

/// Rewrites the few scalar ops that have no way to LLVM.
void expandUnloweredOps(Operation *root);
/// Rewrites the ops that MLIR lowers only for the host, or wrongly.
void adaptToDevice(gpu::GPUModuleOp kernels);
/// MLIR cannot lower a `memref.generic_atomic_rmw` that yields a value from
/// outside, as one does whose body has been folded.
void copyAtomicResults(Operation *root);
/// MLIR lowers a `memref.generic_atomic_rmw` of floats to a `cmpxchg` of
/// floats, which LLVM does not have.
void swapFloatsAsIntegers(Operation *root);
/// MLIR erases an `scf.while` that writes nothing, even if it waits for another
/// thread or never ends. A pin keeps it until it has become branches.
void pinLoops(Operation *root);
void unpinLoops(Operation *root);

// KernelParameters.cpp

/// Gives the parameters of kernels the types that `getCarrierType` chooses.
void widenParameters(gpu::GPUModuleOp kernels);
/// The LLVM type in which a value of `type` travels to a kernel.
Type getCarrierType(Type type);
/// What the attributes of a kernel demand of its launches.
LaunchBounds getLaunchBounds(Operation *kernel);
/// Converts `value` to its carrier type, or back.
Value repack(ImplicitLocOpBuilder &builder, Value value, Type type);

// LoopDistribution.cpp and LoopLaunches.cpp

/// Puts each nest of the host's loops that has a GPU mapping into a launch.
LogicalResult launchMappedLoops(ModuleOp module);
/// Makes each thread run only its own iterations of a loop with a GPU mapping.
LogicalResult distributeMappedLoops(gpu::GPUModuleOp kernels);

// Names.cpp

/// Whether `function`, lowered or not, is a kernel.
bool isKernel(Operation *function);
/// Whether the driver defines a function of this name for every module.
bool isProvidedByGpu(StringRef name);
/// Renames the definitions whose names PTX cannot spell.
LogicalResult legalizeNames(gpu::GPUModuleOp kernels);
/// Renames the symbols that MLIR would take for library functions that it
/// calls, such as `free`.
LogicalResult freeLibraryNames(Operation *root);
/// A declaration has this before its name until it is translated to LLVM IR,
/// where its calls may differ in type from MLIR's.
constexpr StringLiteral redeclarationPrefix = "gpulsp.declared.";

// OpenResults.cpp

/// Keeps the translation to LLVM IR from folding a conversion, shift or
/// division of constants, which may have a result only on a GPU.
void keepOpenResults(gpu::GPUModuleOp kernels);

// Refusals.cpp

LogicalResult checkDialects(ModuleOp module);
LogicalResult checkDeviceOps(gpu::GPUModuleOp kernels);
/// Refuses the lowered ops that the simulator has, but PTX lacks.
LogicalResult checkPtxOps(gpu::GPUModuleOp kernels, SiteTable &sites);
/// Refuses host code that MLIR has lowered for its own runtime library, of
/// which ours has one function.
LogicalResult checkHostOps(ModuleOp module);
/// Reports the ops of `root` that LLVM IR has no counterpart for.
LogicalResult checkLowered(Operation *root, StepContext &context);
/// An error on the source of `op` that says why no conversion took it.
void reportUnlowered(Operation *op, SiteTable &sites);

// RuntimeCalls.cpp

/// Rewrites the host's `gpu` ops to calls of the runtime.
LogicalResult callRuntime(ModuleOp module, StepContext &context);

// Selection.cpp

/// `roots`, and the symbols that they refer to, however indirectly.
llvm::SetVector<Operation *> findNeededSymbols(ArrayRef<Operation *> roots);
/// Erases those of `candidates` that no other code of the host needs.
void eraseUnneeded(ModuleOp module,
                   const llvm::SetVector<Operation *> &candidates);

// SmallFloats.cpp

/// Converts floats of 8 bits or fewer with integer ops, and computes in f32.
LogicalResult expandSmallFloats(Operation *root);

// Subscripts.cpp

/// Calls `subscriptMarker` before each access of a memref, with the fields of a
/// `Subscript` and its axes.
void markSubscripts(gpu::GPUModuleOp module);
constexpr StringLiteral subscriptMarker = "gpulsp.subscript";
/// These call `axisMarker`, as `markSubscripts` does for tiles and subviews.
void markNvgpuAxes(gpu::GPUModuleOp module);
void markHostAxes(ModuleOp module, StepContext &context);
/// Takes whether an access leaves an axis, and then what `gpulspReportAxis`
/// says of that.
constexpr StringLiteral axisMarker = "gpulsp.axis";
/// Takes each loaded value, so that even an unused load is checked.
constexpr StringLiteral useMarker = "gpulsp.use";
/// MLIR's rewriters merge equal blocks, which would blame one line for the
/// faults of another, and hide barriers in two branches.
void keepBlocksApart(Operation *root);

// TensorCores.cpp

/// Rewrites the matrix ops that MLIR lowers only in part.
LogicalResult expandTensorCoreOps(gpu::GPUModuleOp kernels);

// WorkgroupAlignment.cpp and WorkgroupMemory.cpp

/// Whether `type` is a memref in workgroup memory, or a pointer to it.
bool isInWorkgroupMemory(Type type);
/// Adds a global of `type` to the `gpu.module` that `builder` stands in, and
/// returns its value.
Value createWorkgroupBuffer(ImplicitLocOpBuilder &builder, StringRef name,
                            MemRefType type, IntegerAttr alignment = {});
/// Makes globals of allocations in workgroup memory. The dynamic shared memory
/// becomes one without elements.
LogicalResult placeWorkgroupBuffers(gpu::GPUModuleOp kernels);
/// Raises the alignment of each workgroup buffer to what its users need, and
/// tells their sites what its rows need.
void alignWorkgroupBuffers(gpu::GPUModuleOp kernels, StepContext &context);
/// Makes the lowered arrays without elements one external array, and all others
/// the module's own.
void declareSharedMemory(gpu::GPUModuleOp kernels);

} // namespace mlir::gpulsp

#endif // GPULSP_PASSES_LOWERING_REWRITES_H
