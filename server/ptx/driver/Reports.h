//===- Reports.h - How the driver says what went wrong --------------------===//
//
// The simulator expects a program around it. This stands in for that, and hands
// faults to the program that has attached itself, or else to standard error.
//
//===----------------------------------------------------------------------===//

#ifndef GPULSP_SERVER_PTX_DRIVER_REPORTS_H
#define GPULSP_SERVER_PTX_DRIVER_REPORTS_H

#include "server/runtime/CudaApi.h"
#include "server/runtime/Program.h"
#include <functional>

namespace mlir::gpulsp::ptx {

using runtime::SiteId;

/// Thrown to end a call of the driver with `result`.
struct Failure {
  CUresult result;
  /// Why, if the result alone does not say.
  Event event = {};
};

inline void require(bool holds, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!holds)
    throw Failure{otherwise};
}
/// Fails the call with an error on the current site, if there is a reason.
void refuseFor(const std::string &reason, CUresult result, const char *code);

/// Tells the attached program or the user why a call failed.
void explain(const Failure &failure);
/// Passes on the faults that kernels have had, and returns the error that they
/// would be on a GPU. An attached program gets them at its end instead.
CUresult reportFaults(const std::function<std::string(SiteId)> &getFile);
bool isAttached();

SiteId addSite(Site site);
/// The op that the call in progress is for; 0 without an attached program.
SiteId getCurrentSite();
/// Those of the device, for the next module, whose `.target` has `capability`.
Limits takeLimits(unsigned capability);
/// Those that the device states.
Limits getDeviceLimits();

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_DRIVER_REPORTS_H
