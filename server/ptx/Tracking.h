//===- Tracking.h - Following values from absent lanes --------------------===//

#ifndef GPULSP_SERVER_PTX_TRACKING_H
#define GPULSP_SERVER_PTX_TRACKING_H

#include "server/ptx/Frame.h"

namespace mlir::gpulsp::ptx {

inline runtime::Taint getTaint(Frame &frame, Slot slot) {
  const runtime::PrivateTaints *taints = frame.thread.taints;
  return taints ? taints->get(&frame[slot], 8) : runtime::Taint();
}

/// Runs `frame` on, more slowly, for as long as its thread holds a taint.
void followTaints(Frame &frame);

/// Gives the result of an instruction among lanes its `taint`, and follows it.
void finishExchange(Frame &frame, const Instruction &instruction,
                    runtime::Taint taint);

} // namespace mlir::gpulsp::ptx

#endif // GPULSP_SERVER_PTX_TRACKING_H
