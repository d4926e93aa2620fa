//===- HostMemory.cpp - Host memory that reaches a kernel -----------------===//
//
//   %h = memref.alloc() : memref<4xf32>
//   gpu.launch ... {
//     memref.store %x, %h[%i] : memref<4xf32>
//                      ^~ host-memory
//
//===----------------------------------------------------------------------===//

#include "server/ide/checks/Checks.h"
#include "server/ide/checks/DeviceCode.h"

using namespace mlir;
using namespace mlir::gpulsp;

void gpulsp::checkHostMemory(CheckContext &context, const Subject &subject) {
  Operation *user = subject.op;
  ValueRange inputs = subject.inputs;
  const Unit &unit = context.unit;
  for (auto [i, input] : llvm::enumerate(inputs)) {
    auto exposure = context.hostMemory.findExposure(input, user);
    if (!exposure || llvm::is_contained(inputs.take_front(i), input))
      continue;
    auto [whole, origin, launch] = *exposure;
    // Vulkan's runtime copies such buffers by itself.
    if (findTarget(launch, context.symbols).isForeign)
      continue;

    std::string message = unit.spell(input) + " is ";
    if (whole != input)
      message += "a view of " + unit.spell(whole) + ", which is ";
    message += "host memory (" + origin->getName().getStringRef().str();
    if (isa<CallOpInterface>(whole.getDefiningOp()))
      message += " in " + formatSymbol(getDefinedName(
                              origin->getParentOfType<FunctionOpInterface>()));
    message += ") that is neither registered nor copied to the device";
    if (launch != user)
      message += ", and this call gives it to a kernel";
    context.findings.push_back(
        {Severity::Warning,
         codes::hostMemory,
         context.findUse(user, input),
         std::move(message),
         {{unit.getDefinition(whole), "the host's buffer"}}});
  }
}
