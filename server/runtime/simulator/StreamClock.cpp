//===- StreamClock.cpp - The work that is over at some point --------------===//

#include "server/runtime/simulator/StreamClock.h"
#include <bit>

using namespace mlir::gpulsp::runtime;

bool StreamClock::includes(const StreamClock &other) const {
  return !other.root || merge(root, other.root)->total == getTotal();
}

void StreamClock::add(WorkId work) {
  root = merge(root, std::make_shared<Node>(Node{work.stream, 0, work.serial}));
}

StreamClock::Tree StreamClock::branch(Stream bit, Tree low, Tree high) {
  return std::make_shared<Node>(Node{low->stream,
                                     bit,
                                     low->total + high->total,
                                     {std::move(low), std::move(high)}});
}

/// Visits only the nodes that both have and do not share.
StreamClock::Tree StreamClock::merge(const Tree &a, const Tree &b) {
  if (!a || !b || a == b)
    return a ? a : b;
  if (a->bit < b->bit)
    return merge(b, a);
  if (Stream bit = std::bit_floor(a->stream ^ b->stream); bit > a->bit)
    return a->stream & bit ? branch(bit, b, a) : branch(bit, a, b);
  if (!a->bit)
    return a->total >= b->total ? a : b;

  Tree low = a->children[0], high = a->children[1];
  if (a->bit == b->bit) {
    low = merge(low, b->children[0]);
    high = merge(high, b->children[1]);
  } else {
    Tree &side = b->stream & a->bit ? high : low;
    side = merge(side, b);
  }
  uint64_t total = low->total + high->total;
  if (total == a->total || total == b->total)
    return total == a->total ? a : b;
  return branch(a->bit, std::move(low), std::move(high));
}
