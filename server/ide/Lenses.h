//===- Lenses.h - What is offered above a launch --------------------------===//

#ifndef GPULSP_SERVER_IDE_LENSES_H
#define GPULSP_SERVER_IDE_LENSES_H

#include "server/ide/actions/Actions.h"

namespace mlir::gpulsp {

/// Each is a code action too: not every editor shows lenses.
struct Lens {
  /// In the order in which they stand. The last two are long.
  enum class Kind : uint8_t { Action, Resources, Summary };

  TextRange range;
  /// Empty if it is left to be resolved.
  std::string title;
  CommandCall command;
  Kind kind = Kind::Action;
};

/// In a file with very many launches, those far from `focus` get only the lens
/// with their summary, and that without its title.
std::vector<Lens> getLenses(const Document &document, const Settings &settings,
                            Offset focus);

/// The lens with the summary of the launch at the cursor.
std::optional<Lens> resolveLens(const Query &query);

/// The lenses that an editor shows. Those of a function stay while it does not
/// parse, or the text would jump whenever a line is half typed.
class ShownLenses {
public:
  void follow(TextChange change);
  /// Shows `fresh`, and what it had in the units that are broken now.
  ArrayRef<Lens> update(const Document &document, std::vector<Lens> fresh);
  /// Notes the title that a lens was given later.
  void resolve(const Lens &lens);

private:
  std::vector<Lens> lenses;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_IDE_LENSES_H
