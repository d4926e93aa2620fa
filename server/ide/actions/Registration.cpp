//===- Registration.cpp - Register host memory ----------------------------===//
//
//   %h = memref.alloc() : memref<4xf32>     %h = memref.alloc() ...
//                                           %h_unranked = memref.cast %h ...
//                                           gpu.host_register %h_unranked ...
//   gpu.launch ...                     =>   gpu.launch ...
//                                           gpu.host_unregister %h_unranked ...
//   memref.dealloc %h                       memref.dealloc %h
//
//===----------------------------------------------------------------------===//

#include "server/ide/actions/Registration.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Analysis/HostMemory.h"
#include "server/ide/actions/Actions.h"
#include "server/ide/checks/Codes.h"
#include "server/ide/checks/DeviceCode.h"
#include "server/text/OpSyntax.h"
#include "server/text/Tokens.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpulsp;

UnrankedCast::UnrankedCast(const TextBuffer &buffer, TextRange scope,
                           StringRef value, MemRefType type,
                           StringRef spelling) {
  // A name that starts with a digit is all digits.
  StringRef stem = value.split('#').first;
  name = llvm::isDigit(stem[1]) ? "%unranked" : stem.str() + "_unranked";
  llvm::SmallDenseSet<StringRef> taken;
  Lexer lexer(buffer.getText(), scope);
  while (Token token = lexer.next())
    if (token.text.starts_with(name))
      taken.insert(token.text);
  std::string base = name;
  for (unsigned number = 1; taken.contains(name); ++number)
    name = base + "_" + std::to_string(number);

  llvm::raw_string_ostream(unrankedType)
      << UnrankedMemRefType::get(type.getElementType(), type.getMemorySpace());
  definition = (name + " = memref.cast " + value + " : " + spelling + " to " +
                unrankedType)
                   .str();
}

static std::string startLine(const TextBuffer &buffer, Offset like) {
  StringRef ending = buffer.getLineEnding(like);
  return (ending + buffer.getIndentation(like)).str();
}

TextEdit gpulsp::insertBefore(const TextBuffer &buffer, Offset op,
                              StringRef text) {
  return {{op, op}, text.str() + startLine(buffer, op)};
}

TextEdit gpulsp::insertAfter(const TextBuffer &buffer, TextRange op,
                             StringRef text) {
  Offset end = skipTrailingComment(buffer.getText(), op.end);
  return {{end, end}, startLine(buffer, op.begin) + text.str()};
}

/// The blocks at whose end a memref.alloca or get_global is last used. Nothing
/// if control could come back to it first.
static std::optional<SmallVector<Block *, 1>> findExits(Operation *definition) {
  Block *own = definition->getBlock();
  if (own->hasNoSuccessors())
    return {{own}};
  if (!own->isEntryBlock())
    return std::nullopt;
  SmallVector<Block *, 1> exits;
  for (Block &block : *own->getParent())
    if (block.hasNoSuccessors())
      exits.push_back(&block);
  return exits;
}

static TextEdit insertAtEnd(const TextBuffer &buffer, const Unit &unit,
                            Block *block, StringRef text) {
  Operation *last = &block->back();
  if (!last->hasTrait<OpTrait::IsTerminator>())
    return insertAfter(buffer, unit.getText(last).range, text);
  // The terminator may be implied, and so have no text.
  if (Operation *before = last->getPrevNode())
    return insertAfter(buffer, unit.getText(before).range, text);
  return insertBefore(buffer, unit.getText(last).range.begin, text);
}

namespace {
/// The lines that register a buffer, and that unregister it.
struct RegistrationText {
  RegistrationText(const TextBuffer &buffer, const Unit &unit, Value whole) {
    std::string operand = unit.spell(whole);
    if (auto ranked = dyn_cast<MemRefType>(whole.getType())) {
      UnrankedCast unranked(buffer, unit.getRange(), operand, ranked,
                            unit.spell(ranked));
      lines.push_back(unranked.definition);
      operand = unranked.name + " : " + unranked.unrankedType;
    } else {
      operand += " : " + unit.spell(whole.getType());
    }
    lines.push_back("gpu.host_register " + operand);
    undo = "gpu.host_unregister " + operand;
  }

  SmallVector<std::string, 2> lines;
  std::string undo;
};
} // namespace

/// From its definition on. It is unregistered before each of `deallocs`, or
/// without such a list at the end of its block.
static TextEdits
registerForLife(const TextBuffer &buffer, const Unit &unit, Value whole,
                std::optional<SmallVector<Operation *>> deallocs) {
  RegistrationText text(buffer, unit, whole);
  TextRange range = unit.getText(whole.getDefiningOp()).range;
  TextEdits edits = {insertAfter(buffer, range, text.lines.front())};
  for (const std::string &line : llvm::drop_begin(text.lines))
    edits.back().text += insertAfter(buffer, range, line).text;

  // The driver refuses to register the same address twice.
  if (deallocs) {
    for (Operation *dealloc : *deallocs)
      edits.push_back(
          insertBefore(buffer, unit.getText(dealloc).range.begin, text.undo));
  } else {
    SmallVector<Block *, 1> exits = *findExits(whole.getDefiningOp());
    for (Block *block : exits)
      edits.push_back(insertAtEnd(buffer, unit, block, text.undo));
  }
  sortEdits(edits);
  return edits;
}

static TextEdits registerAround(const TextBuffer &buffer, const Unit &unit,
                                Value whole, Operation *user) {
  RegistrationText text(buffer, unit, whole);
  TextRange range = unit.getText(user).range;
  Offset begin = includeCommentAbove(buffer, range.begin);
  begin = range.end - buffer[{begin, range.end}].ltrim().size();
  TextEdits edits = {{{begin, begin}, ""},
                     insertAfter(buffer, range, text.undo)};
  for (const std::string &line : text.lines)
    edits.front().text += insertBefore(buffer, begin, line).text;
  return edits;
}

static SmallVector<Operation *> findDeallocs(Value whole, BufferFlow &flow) {
  SmallVector<Operation *> deallocs;
  for (Value view : flow.collectViews(whole))
    llvm::copy_if(view.getUsers(), std::back_inserter(deallocs),
                  llvm::IsaPred<memref::DeallocOp>);
  return deallocs;
}

/// Whether a caller or a callee gets the buffer, and may free it.
static bool isHandedOn(Value whole, BufferFlow &flow) {
  return llvm::any_of(flow.collectViews(whole), [&](Value view) {
    return llvm::any_of(view.getUsers(), [&](Operation *user) {
      FunctionOpInterface callee =
          isa<func::CallOp>(user) ? flow.findCallee(user) : nullptr;
      return isReturn(user) ||
             (callee && callee
                            .walk([](Operation *op) {
                              return isa<memref::DeallocOp, func::CallOp>(op)
                                         ? WalkResult::interrupt()
                                         : WalkResult::advance();
                            })
                            .wasInterrupted());
    });
  });
}

static bool isAsync(Operation *launch) {
  auto call = dyn_cast<gpu::LaunchFuncOp>(launch);
  return launch->getNumResults() || (call && call.getAsyncObject());
}

/// The driver cannot register pages that are read-only.
static bool isConstantGlobal(Operation *definition, SymbolIndex &symbols) {
  auto address = dyn_cast<memref::GetGlobalOp>(definition);
  auto global = address
                    ? symbols.lookupSymbolIn<memref::GlobalOp>(
                          address->getParentWithTrait<OpTrait::SymbolTable>(),
                          address.getNameAttr().getAttr())
                    : nullptr;
  return global && global.getConstant();
}

void gpulsp::addRegistration(const Query &query, TextRange,
                             CodeActionList &actions) {
  Operation *user = query.findOp([](Operation *op) {
    return isa<gpu::LaunchOp, gpu::LaunchFuncOp, func::CallOp>(op) &&
           !findDeviceCode(op);
  });
  if (!user)
    return;
  const Unit &unit = *query.chunk->getUnit(user);
  SmallVector<Value> inputs =
      isa<gpu::LaunchOp>(user)
          ? analyzeCaptures(user->getRegion(0), query.settings.sink).arguments
          : llvm::to_vector_of<Value>(user->getOperands());

  SymbolMap::View symbols(query.chunk->getSymbols());
  HostMemoryAnalysis analysis(symbols);
  llvm::SmallDenseSet<Value> offered;
  for (Value input : inputs) {
    auto exposure = analysis.findExposure(input, user);
    if (!exposure || !offered.insert(exposure->buffer).second ||
        isConstantGlobal(exposure->origin, symbols) ||
        findTarget(exposure->launch, symbols).isForeign)
      continue;
    Value whole = exposure->buffer;
    CodeAction action = {.title = "Register " + unit.spell(whole) +
                                  " with the device",
                         .fixes = codes::hostMemory,
                         .isCure = true,
                         .subject = unit.getDefinition(whole)};
    std::optional<SmallVector<Operation *>> deallocs;
    if (isa<memref::AllocOp>(exposure->origin))
      deallocs = findDeallocs(whole, analysis.getFlow());

    Registrations &others = analysis.getRegistrations();
    if (others.mayOverlap(whole, user, exposure->launch))
      continue;
    // The driver refuses a second registration, and memory that is freed
    // elsewhere must not stay registered.
    if (others.isShared(whole) || (deallocs && deallocs->empty() &&
                                   isHandedOn(whole, analysis.getFlow()))) {
      if (!isAsync(exposure->launch))
        action.getEdits = [&query, &unit, whole, user] {
          return registerAround(query.buffer, unit, whole, user);
        };
    } else if (deallocs || findExits(whole.getDefiningOp())) {
      action.getEdits = [&query, &unit, whole, deallocs] {
        return registerForLife(query.buffer, unit, whole, deallocs);
      };
    }
    if (action.getEdits)
      actions.push_back(std::move(action));
  }
}
