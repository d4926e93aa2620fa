//===- Program.h - The running program ------------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_PROGRAM_H
#define GPULSP_SERVER_RUNTIME_PROGRAM_H

#include "server/runtime/Bytes.h"
#include "server/runtime/Event.h"
#include "server/runtime/Manifest.h"
#include <memory>

namespace mlir::gpulsp::runtime {

using SiteId = uint32_t;

/// Work on one stream runs in order. Work on the default stream also waits for
/// all the others, and is over when its call returns.
using Stream = uint32_t;
constexpr Stream defaultStream = 0;

/// A `!gpu.async.token`. An op that has none follows all earlier work.
using Token = uint32_t;
constexpr Token noToken = 0;

struct TensorMap {
  char *data;
  int64_t elementType, interleave, swizzle, l2Promotion, outOfBoundsFill;
  /// Outermost first. Strides count bytes.
  std::vector<int64_t> sizes, strides, box;
};

/// What runs kernels. A call that fails reports on its site and ends the
/// program.
class Backend {
public:
  virtual ~Backend() = default;

  virtual std::string describe() const = 0;
  virtual void selectDevice(SiteId site, int index) = 0;

  /// A token that follows nothing, and one that follows two others.
  virtual Token createToken() = 0;
  virtual Token joinTokens(SiteId site, Token first, Token second) = 0;
  /// Makes the host wait for a token, or else for all work.
  virtual void synchronize(SiteId site, Token token) = 0;
  /// These enclose the calls that carry out one op. The first gives them their
  /// stream, and the second gives the op's token.
  virtual Stream beginWork(Token after) = 0;
  virtual Token endWork(Stream stream) = 0;

  virtual char *allocate(SiteId site, size_t bytes, bool hostShared) = 0;
  virtual void deallocate(SiteId site, Stream stream, char *data) = 0;
  virtual void copy(SiteId site, Stream stream, char *to, const char *from,
                    size_t bytes) = 0;
  /// Repeats `element`, which is read at once, over `bytes`.
  virtual void fill(SiteId site, Stream stream, char *to, size_t bytes,
                    std::span<const char> element) = 0;
  virtual void registerHost(SiteId site, char *data, size_t bytes) = 0;
  /// Ends every registration that starts in the range.
  virtual void unregisterHost(SiteId site, char *data, size_t bytes) = 0;
  /// Returns the descriptor, in device memory.
  virtual char *createTensorMap(const TensorMap &map) = 0;

  virtual void launch(SiteId site, Stream stream, unsigned kernel,
                      const LaunchShape &shape, void **parameters) = 0;

  /// Reports it if the host races with work that it has not waited for. Returns
  /// the bytes around it in which no such access can, before there is more
  /// work.
  virtual Bytes checkHostOrder(SiteId, Bytes, uint32_t /*AccessFlags*/) {
    return Bytes::getAll();
  }
  /// Notes that the host has written these bytes. Returns those around them in
  /// which further writes need no note.
  virtual Bytes noteHostWrite(Bytes) { return Bytes::getAll(); }
  /// Nothing if the host reads results that no kernel has written. Otherwise,
  /// bytes in which it cannot, before there is more work.
  virtual std::optional<Bytes> findReadable(Bytes) { return Bytes::getAll(); }
  /// Between these two, memory of the host is freed and not used again.
  virtual void noteFreed(SiteId, char * /*data*/, size_t /*bytes*/) {}
  virtual void forgetFreed(char * /*data*/) {}

  /// The launch in progress and how far it has come, if there is one. This and
  /// the next two may be called from any thread.
  virtual std::pair<SiteId, std::string> getProgress() = 0;
  /// Reports the faults that a driver has found so far.
  virtual void reportFaults() {}
  /// Reports what else was learnt about the kernels.
  virtual void summarize() = 0;
};

/// Null, with the reason in `whyNot`, if that driver cannot be used.
std::unique_ptr<Backend> createCudaBackend(const char *library,
                                           bool acceptsCpuDriver,
                                           std::string &whyNot);
std::unique_ptr<Backend> createSimulator();

Backend &getBackend();
const Manifest &getManifest();

inline Event makeEvent(Event::Kind kind, SiteId site, std::string message) {
  const Site &place = getManifest().sites[site];
  return {kind, std::move(message), place.line, place.column};
}
/// After an error has been reported, the program exits with 1.
void report(const Event &event);
/// Reports the faults that were found so far, and returns whether there has
/// been any.
bool reportFaults();
/// Reports an error and ends the program.
[[noreturn]] void fail(SiteId site, std::string message,
                       const char *code = "run-failed");
[[noreturn]] void fail(const Event &error);

/// Lets this thread report a crash even when it has overflowed its stack.
void prepareThreadForCrash();

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_PROGRAM_H
