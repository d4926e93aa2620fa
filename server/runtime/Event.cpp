//===- Event.cpp - One line of a run's report -----------------------------===//

#include "server/runtime/Event.h"
#include "server/runtime/Text.h"

using namespace mlir;
using namespace mlir::gpulsp;

std::string Event::toText(const std::string &file) const {
  std::string place = line ? concat(file, ':', line, ':', column) : file;
  switch (kind) {
  case Kind::Error:
    return concat(place, ": error: ", message, " [", code, ']');
  case Kind::Time:
  case Kind::Traffic:
    return label.empty() ? "" : concat(place, ": note: ", message);
  case Kind::Note:
    return line ? concat(place, ": note: ", message) : message;
  default:
    return message;
  }
}

void gpulsp::printEvent(const Event &event, const std::string &file,
                        ReportFormat format) {
  std::string line =
      format == ReportFormat::Text ? event.toText(file) : event.toJson();
  std::fflush(stdout);
  if (!line.empty())
    std::fprintf(stderr, "%s\n", line.c_str());
}
