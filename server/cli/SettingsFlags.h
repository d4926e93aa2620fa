//===- SettingsFlags.h - --arch, --sink and --disable ---------------------===//

#ifndef GPULSP_SERVER_CLI_SETTINGSFLAGS_H
#define GPULSP_SERVER_CLI_SETTINGSFLAGS_H

#include "server/ide/Query.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::gpulsp {

/// The flags that all subcommands share.
class SettingsFlags {
public:
  explicit SettingsFlags(llvm::cl::SubCommand &sub);

  /// Says on stderr what is wrong with them, if anything is.
  std::optional<Settings> get() const;

private:
  llvm::cl::opt<std::string> arch;
  llvm::cl::opt<SinkPolicy> sink;
};

/// `--disable CODE,...`.
class DisableFlag : public llvm::cl::list<std::string> {
public:
  explicit DisableFlag(llvm::cl::SubCommand &sub);

  /// Says on stderr what is wrong with the codes, if anything is.
  LogicalResult addTo(Settings &settings) const;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_CLI_SETTINGSFLAGS_H
