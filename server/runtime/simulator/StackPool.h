//===- StackPool.h - The stacks of threads --------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_STACKPOOL_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_STACKPOOL_H

#include <boost/context/stack_context.hpp>
#include <cstdint>

namespace mlir::gpulsp::runtime {

/// Stacks outlive their fibers, since mapping one costs more than most threads.
/// Any core may call these.
boost::context::stack_context takeStack(int64_t privateBytes);
void giveBackStack(boost::context::stack_context stack);

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_STACKPOOL_H
