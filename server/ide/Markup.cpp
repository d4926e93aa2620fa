//===- Markup.cpp - Rich text, as Markdown or as plain text ---------------===//

#include "server/ide/Markup.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;
using namespace mlir::gpulsp;

static std::string escapeText(StringRef text) {
  std::string escaped;
  for (auto [i, c] : llvm::enumerate(text)) {
    // A bare address becomes a link too.
    bool mayLink = (c == ':' && text.substr(i).starts_with("://")) ||
                   (c == '.' && text.take_front(i).ends_with("www"));
    if (mayLink || StringRef("\\`*_[]<>#|~&!@$").contains(c))
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// More backticks than `code` has in a row.
static std::string getFence(StringRef code, size_t shortest) {
  std::string fence(shortest, '`');
  while (code.contains(fence))
    fence += fence;
  return fence;
}

static std::string escapeCode(StringRef code, bool isInTable) {
  std::string fence = getFence(code, 1), escaped;
  for (char c : code) {
    if (isInTable && c == '|')
      escaped += '\\';
    escaped += c;
  }
  const char *gap = fence.size() > 1 ? " " : "";
  return fence + gap + escaped + gap + fence;
}

Phrase &Phrase::add(Style style, const Twine &words) {
  std::string line = words.str();
  llvm::replace(line, '\n', ' ');
  llvm::replace(line, '\r', ' ');
  if (!line.empty())
    spans.emplace_back(style, std::move(line));
  return *this;
}

Phrase &Phrase::append(const Phrase &other) {
  llvm::append_range(spans, other.spans);
  return *this;
}

std::string Phrase::render(MarkupKind kind, bool isInTable) const {
  std::string line;
  for (const auto &[style, words] : spans) {
    if (kind == MarkupKind::PlainText)
      line += words;
    else if (style == Style::Code)
      line += escapeCode(words, isInTable);
    else if (style == Style::Bold)
      line += "**" + escapeText(words) + "**";
    else
      line += escapeText(words);
  }
  return line;
}

void Markup::add(function_ref<std::string(MarkupKind)> render) {
  blocks.push_back(
      {render(MarkupKind::PlainText), render(MarkupKind::Markdown)});
}

void Markup::addParagraph(const Phrase &phrase) {
  add([&](MarkupKind kind) { return phrase.render(kind); });
}

void Markup::addList(ArrayRef<Phrase> items) {
  add([&](MarkupKind kind) {
    return llvm::join(llvm::map_range(items,
                                      [&](const Phrase &item) {
                                        return "- " + item.render(kind);
                                      }),
                      "\n");
  });
}

static std::string renderMarkdownTable(ArrayRef<Markup::Row> rows) {
  std::string table;
  for (const Markup::Row &row : rows) {
    // VS Code leaves no room between columns.
    for (const Phrase &cell : row)
      table += "| " + cell.render(MarkupKind::Markdown, true) +
               (&row == rows.begin() && &cell != &row.back() ? "&emsp; " : " ");
    table += "|\n";
    if (&row != rows.begin())
      continue;
    for (size_t i = 0; i < row.size(); ++i)
      table += "|:--";
    table += "|\n";
  }
  table.pop_back();
  return table;
}

static std::string renderPlainTable(ArrayRef<Markup::Row> rows) {
  auto getWidth = [](StringRef cell) -> size_t {
    int columns = llvm::sys::unicode::columnWidthUTF8(cell);
    return columns < 0 ? cell.size() : columns;
  };
  SmallVector<size_t> widths(rows.front().size());
  for (const Markup::Row &row : rows)
    for (auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, getWidth(cell.render()));

  SmallVector<std::string> lines;
  for (const Markup::Row &row : rows) {
    std::string line;
    for (auto [width, cell] : llvm::zip(widths, row)) {
      std::string words = cell.render();
      line += words + std::string(width + 2 - getWidth(words), ' ');
    }
    lines.push_back(StringRef(line).rtrim().str());
  }
  return llvm::join(lines, "\n");
}

void Markup::addTable(ArrayRef<Row> rows) {
  blocks.push_back({renderPlainTable(rows), renderMarkdownTable(rows)});
}

void Markup::addCodeBlock(StringRef code, StringRef language) {
  std::string fence = getFence(code, 3);
  blocks.push_back(
      {code.str(), (fence + language + "\n" + code + "\n" + fence).str()});
}

void Markup::addTrustedMarkdown(StringRef markdown) {
  blocks.push_back({markdown.str(), markdown.str()});
}

void Markup::addRuler() { blocks.push_back({"---", "---"}); }

void Markup::append(const Markup &other) {
  llvm::append_range(blocks, other.blocks);
}

std::string Markup::render(MarkupKind kind) const {
  return llvm::join(llvm::map_range(blocks,
                                    [&](const Block &block) -> StringRef {
                                      return kind == MarkupKind::Markdown
                                                 ? block.markdown
                                                 : block.plainText;
                                    }),
                    "\n\n");
}

std::string gpulsp::countOf(uint64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}
