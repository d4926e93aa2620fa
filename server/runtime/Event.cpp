//===- Event.cpp - One line of a run's report -----------------------------===//

#include "server/runtime/Event.h"
#include "server/runtime/Text.h"

using namespace mlir;
using namespace mlir::gpulsp;

std::string Event::toText(const std::string &file, bool showsAllTraffic) const {
  std::string place = line ? concat(file, ':', line, ':', column) : file;
  switch (kind) {
  case Kind::Error:
    return concat(place, ": error: ", message, " [", code, ']');
  case Kind::Warning:
    return concat(place, ": warning: ", message, " [", code, ']');
  case Kind::Traffic:
  case Kind::Totals:
    if (showsAllTraffic)
      return concat(place, ": note: ", message);
    [[fallthrough]];
  case Kind::Time:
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
      format == ReportFormat::Json
          ? event.toJson()
          : event.toText(file, format == ReportFormat::TextWithAllTraffic);
  std::fflush(stdout);
  if (!line.empty())
    std::fprintf(stderr, "%s\n", line.c_str());
}
