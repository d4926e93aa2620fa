//===- WrittenBytes.cpp - Which bytes of the host hold values -------------===//

#include "server/runtime/WrittenBytes.h"
#include "server/runtime/Allocations.h"
#include <cstring>

using namespace mlir::gpulsp;
using namespace mlir::gpulsp::runtime;

Buffer *WrittenBytes::findBuffer(Bytes bytes) {
  Buffer *buffer = memory.find(bytes.begin);
  return buffer && buffer->contains(bytes.begin, bytes.size()) ? buffer
                                                               : nullptr;
}

/// Null outside the heap, and by default for an allocation that is all written.
WrittenBytes::HeapFlags *WrittenBytes::findHeap(Bytes bytes,
                                                bool evenIfWritten) {
  Allocation *heap =
      getManifest().sharesHeap ? findAllocation(bytes.begin) : nullptr;
  if (!heap || heap->kind != Allocation::Kind::Heap || heap->freedAt ||
      bytes.end > heap->data + heap->size)
    return nullptr;
  auto [entry, isNew] = ofHeap.try_emplace(heap->data);
  HeapFlags &found = entry->second;
  if (isNew || (evenIfWritten && !found.flags)) {
    found.all = {heap->data, heap->size};
    found.flags.reset(static_cast<char *>(std::calloc(heap->size, 1)));
    if (!isNew)
      std::memset(found.flags.get(), 1, heap->size);
  }
  return found.flags ? &found : nullptr;
}

Bytes WrittenBytes::noteWrite(Bytes bytes, const char *copied) {
  if (Buffer *buffer = findBuffer(bytes)) {
    buffer->noteWrite(bytes.begin, bytes.size(), copied);
    return {buffer->begin, buffer->countWritten()};
  }
  HeapFlags *heap = findHeap(bytes, /*evenIfWritten=*/copied);
  if (!heap)
    return Bytes::getAll();
  size_t first = bytes.begin - heap->all.begin;
  std::span flags(heap->flags.get(), heap->all.size());
  if (copied) {
    std::memmove(&flags[first], copied, bytes.size());
    heap->firstUnwritten = std::min(heap->firstUnwritten, first);
    heap->lacksResults = true;
  } else {
    std::memset(&flags[first], 1, bytes.size());
  }
  heap->firstUnwritten =
      std::find(flags.begin() + heap->firstUnwritten, flags.end(), 0) -
      flags.begin();
  if (heap->firstUnwritten == flags.size())
    heap->flags.reset();
  return {heap->all.begin, heap->firstUnwritten};
}

const char *WrittenBytes::findFlags(Bytes bytes) {
  const char *flags = nullptr;
  if (Buffer *buffer = findBuffer(bytes))
    flags = buffer->written ? buffer->written + (bytes.begin - buffer->begin)
                            : nullptr;
  else if (HeapFlags *heap = findHeap(bytes))
    flags = &heap->flags[bytes.begin - heap->all.begin];
  return flags && std::memchr(flags, 0, bytes.size()) ? flags : nullptr;
}

std::optional<Bytes> WrittenBytes::findReadable(Bytes bytes) {
  Buffer *buffer = findBuffer(bytes);
  HeapFlags *heap = buffer ? nullptr : findHeap(bytes);
  if (buffer ? !buffer->holdsResults : !heap || !heap->lacksResults)
    return Bytes::getAll();
  if (findFlags(bytes))
    return std::nullopt;
  return buffer ? Bytes(buffer->begin, buffer->countWritten())
                : Bytes(heap->all.begin, heap->firstUnwritten);
}

void WrittenBytes::noteRegistered(Bytes bytes) {
  HeapFlags *heap = findHeap(bytes);
  if (!heap)
    return;
  // A part of an allocation gets none, since one write could cover several
  // parts.
  if (bytes.size() == heap->all.size()) {
    Buffer &buffer = *findBuffer(bytes);
    buffer.trackWrites();
    std::copy_n(heap->flags.get(), bytes.size(), buffer.written);
  }
  heap->flags.reset();
}
