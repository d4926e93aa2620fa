//===- Event.h - One line of a run's report -------------------------------===//

#ifndef GPULSP_SERVER_RUNTIME_EVENT_H
#define GPULSP_SERVER_RUNTIME_EVENT_H

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mlir::gpulsp {

struct Event {
  enum class Kind {
    /// What the program runs on. Always the first.
    Device,
    Note,
    Error,
    /// A finding of `check`, which does not fail the run.
    Warning,
    /// A launch's time on a GPU.
    Time,
    /// How well a load or store uses the memory system.
    Traffic,
    /// The traffic of all launches of a kernel. It stands on the first.
    Totals,
    /// What a buffer holds after the run.
    Buffer,
  };

  Kind kind = Kind::Note;
  std::string message;
  /// Where in the source, from 1; 0 for nowhere.
  unsigned line = 0;
  unsigned column = 0;
  /// The diagnostic code of an error or a warning.
  std::string code;
  /// How often it happened.
  uint64_t count = 1;
  /// The other access of a race.
  unsigned otherLine = 0;
  unsigned otherColumn = 0;
  /// The message in a few words, for a lens or a hint. Traffic that is fine has
  /// none, and neither have the totals of a run whose traffic is all fine. For
  /// a device, why it is no GPU.
  std::string label;
  /// The counts of traffic, by name.
  std::map<std::string, uint64_t> figures;

  /// A line about `file`. Unless `showsAllTraffic`, it is empty for traffic and
  /// totals without a label.
  std::string toText(const std::string &file,
                     bool showsAllTraffic = false) const;
  std::string toJson() const;
  /// Nothing if `line` is not an event.
  static std::optional<Event> fromJson(std::string_view line);
};

/// Each says all that the one before it says.
enum class ReportFormat { Text, TextWithAllTraffic, Json };

/// Writes `event`, which is about `file`, to standard error.
void printEvent(const Event &event, const std::string &file,
                ReportFormat format);

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_RUNTIME_EVENT_H
