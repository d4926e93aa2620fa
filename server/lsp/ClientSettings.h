//===- ClientSettings.h - The settings under mlir-gpu ---------------------===//

#ifndef GPULSP_SERVER_LSP_CLIENTSETTINGS_H
#define GPULSP_SERVER_LSP_CLIENTSETTINGS_H

#include "server/device/Process.h"
#include "server/ide/Query.h"
#include "llvm/Support/JSON.h"

namespace mlir::gpulsp {

struct ClientSettings : Settings {
  /// A name that it does not know is no error: clients keep their own here too.
  llvm::Error set(StringRef name, const llvm::json::Value &value);
  /// The flags that give a subcommand the same `Settings`.
  std::vector<std::string> getFlags() const;

  static bool isDevice(StringRef name);

  /// Where a run goes that does not say.
  std::string runOn = "auto";
  /// Of a run. Zero is no limit.
  Seconds timeout{60};
  std::string launcher;
};

} // namespace mlir::gpulsp

#endif // GPULSP_SERVER_LSP_CLIENTSETTINGS_H
