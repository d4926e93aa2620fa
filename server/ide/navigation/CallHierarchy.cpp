//===- CallHierarchy.cpp - Calls and launches -----------------------------===//

#include "server/ide/navigation/CallHierarchy.h"
#include "server/text/Tokens.h"

using namespace mlir;
using namespace mlir::gpulsp;

std::optional<DocumentSymbol> gpulsp::prepareCallHierarchy(const Query &query) {
  SymbolResolver resolver(query.buffer, *query.chunk);
  for (std::optional<Symbol> symbol :
       {resolver.resolve(getTokenAt(query.buffer, query.cursor)),
        resolver.getEnclosing(query.cursor)})
    if (symbol && symbol->isFunction(query.buffer))
      return describeSymbol(query.buffer, *symbol);
  return std::nullopt;
}

using AddCall = function_ref<void(std::optional<Symbol> other, TextRange site)>;

static std::vector<Calls> collectCalls(
    const Query &query,
    function_ref<void(SymbolResolver &, const Symbol &, AddCall)> search) {
  SymbolResolver resolver(query.buffer, *query.chunk);
  std::optional<Symbol> own = resolver.getEnclosing(query.cursor);
  if (!own)
    return {};
  TextRange definition = own->getNameToken(query.buffer).range;
  std::vector<Calls> calls;
  DenseMap<SymbolKey, size_t> numbers;
  search(resolver, *own, [&](std::optional<Symbol> other, TextRange site) {
    if (!other || site == definition)
      return;
    auto [entry, isNew] =
        numbers.try_emplace({other->table, other->name}, calls.size());
    if (isNew)
      calls.push_back({describeSymbol(query.buffer, *other)});
    calls[entry->second].sites.push_back(site);
  });
  return calls;
}

std::vector<Calls> gpulsp::getIncomingCalls(const Query &query) {
  return collectCalls(
      query, [](SymbolResolver &resolver, const Symbol &callee, AddCall add) {
        for (TextRange site : resolver.findTokens(callee))
          add(resolver.getEnclosing(site.begin), site);
      });
}

std::vector<Calls> gpulsp::getOutgoingCalls(const Query &query) {
  const TextBuffer &buffer = query.buffer;
  return collectCalls(query, [&](SymbolResolver &resolver, const Symbol &caller,
                                 AddCall add) {
    forEachSymbolPath(buffer, caller.getText(buffer).range,
                      [&](SymbolPath path) {
                        std::optional<Symbol> callee = resolver.resolve(path);
                        if (callee && callee->isFunction(buffer))
                          add(callee, path.back().range);
                      });
  });
}
