//===- StreamClock.h - The work that is over at some point ----------------===//

#ifndef GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMCLOCK_H
#define GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMCLOCK_H

#include "server/runtime/Program.h"

namespace mlir::gpulsp::runtime {

/// A launch or a copy: its stream, and its place among all such work, from 1.
struct WorkId {
  Stream stream;
  uint64_t serial;
};

/// The latest work of each stream that is known to be over. Each token and each
/// launch keeps a clock, and there can be as many streams as launches, so the
/// clocks are trees that share what they have in common.
class StreamClock {
public:
  bool includes(WorkId work) const {
    const Node *node = root.get();
    while (node && node->bit)
      node = node->children[(work.stream & node->bit) != 0].get();
    return node && node->stream == work.stream && work.serial <= node->total;
  }
  bool includes(const StreamClock &other) const;
  void add(WorkId work);
  void add(const StreamClock &other) { root = merge(root, other.root); }
  /// Grows whenever the clock comes to include more.
  uint64_t getTotal() const { return root ? root->total : 0; }

private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Node {
    /// Any of those below. They agree in the bits above `bit`.
    Stream stream;
    /// Chooses the child; zero in a leaf.
    Stream bit;
    /// The sum of the serials below.
    uint64_t total;
    Tree children[2];
  };

  static Tree branch(Stream bit, Tree low, Tree high);
  static Tree merge(const Tree &a, const Tree &b);

  Tree root;
};

} // namespace mlir::gpulsp::runtime

#endif // GPULSP_SERVER_RUNTIME_SIMULATOR_STREAMCLOCK_H
