//===- Shadow.cpp - The accesses that a later one may race with -----------===//

#include "server/runtime/simulator/Shadow.h"
#include <utility>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

History::Group History::getGroup(Use use) {
  return use < Use::VolatileLoad    ? Loads
         : use < Use::PastLoad      ? StrongLoads
         : use < Use::Store         ? Past
         : use < Use::VolatileStore ? Stores
                                    : StrongWrites;
}

void HistoryStore::push(History &history, Stamp stamp) {
  uint32_t link = firstFreeLink;
  if (link) {
    firstFreeLink = links[link].next;
  } else {
    link = links.size();
    if (link == INT32_MAX)
      fail(stamp.site, "too many accesses to check for races", "too-large");
    links.emplace_back();
  }
  uint32_t &head = history.heads[History::getGroup(stamp.use)];
  links[link] = {stamp, std::exchange(head, link)};
  history.uses |= 1 << unsigned(stamp.use);
}

void HistoryStore::pop(uint32_t &head) {
  uint32_t link = head;
  head = std::exchange(links[link].next, firstFreeLink);
  firstFreeLink = link;
}

History HistoryStore::unpack(Cell cell, const Cell &spare) {
  if (cell.getForm() == Cell::Form::List)
    return histories[cell.getHistory()];
  History history;
  if (cell.getForm() != Cell::Form::Single)
    push(history, spare.getStamp());
  Stamp stamp = cell.getStamp();
  if (stamp.use == Use::StoreAfterUse) {
    stamp.use = Use::PastWrite;
    push(history, stamp);
    stamp.use = Use::Store;
  }
  if (stamp.epoch)
    push(history, stamp);
  return history;
}

Cell HistoryStore::pack(History &history, Cell former, Cell &spare,
                        Epoch epoch) {
  bool isList = former.getForm() == Cell::Form::List;
  Stamp stamps[3];
  unsigned count = 0;
  for (uint32_t link : history.heads)
    for (; !isList && link && count < 3; link = links[link].next)
      stamps[count++] = get(link);

  if (isList || count == 3) {
    uint32_t index = isList ? former.getHistory() : histories.size();
    (isList ? histories[index] : histories.emplace_back()) = history;
    return Cell::makeList(epoch, index,
                          history.uses >> unsigned(Use::PastWrite));
  }
  for (uint32_t &head : history.heads)
    while (head)
      pop(head);
  if (count == 1)
    return stamps[0];
  unsigned first = !stamps[0].writes();
  spare = stamps[1 - first];
  return {stamps[first], Cell::Form::Pair};
}

Cell HistoryStore::clone(Cell list) {
  std::vector<Stamp> stamps;
  find(list, [&](Stamp stamp) {
    stamps.push_back(stamp);
    return false;
  });
  History copy;
  for (; !stamps.empty(); stamps.pop_back())
    push(copy, stamps.back());
  histories.push_back(copy);
  return Cell::makeList(list.getEpoch(), histories.size() - 1,
                        list.hasWrites());
}

void HistoryStore::clear() {
  histories.clear();
  links.resize(1);
  firstFreeLink = 0;
}
