//===- ReplaceFile.cpp - Writing over a file of the user ------------------===//

#include "server/cli/ReplaceFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include <fcntl.h>
#include <unistd.h>

using namespace mlir;
namespace fs = llvm::sys::fs;

llvm::Error gpulsp::replaceFile(StringRef path, StringRef text) {
  SmallString<128> target;
  fs::file_status status;
  std::error_code error;
  if ((error = fs::real_path(path, target)) ||
      (error = fs::status(target, status)) ||
      (error = fs::access(target, fs::AccessMode::Write)))
    return llvm::errorCodeToError(error);
  if (!fs::is_regular_file(status))
    return llvm::createStringError("it is not a regular file");

  // A file without a name is gone however the process ends. Where the file
  // system has none, only SIGKILL can leave the named one behind.
  std::string temporary = llvm::formatv("{0}.{1:x-}", target,
                                        llvm::sys::Process::GetRandomNumber());
  llvm::sys::RemoveFileOnSignal(temporary);
  llvm::FileRemover remover(temporary);
  int descriptor = open(llvm::sys::path::parent_path(target).str().c_str(),
                        O_TMPFILE | O_WRONLY, S_IRUSR | S_IWUSR);
  bool hasName = descriptor < 0;
  if (hasName && (error = fs::openFileForWrite(
                      temporary, descriptor, fs::CD_CreateNew, fs::OF_None,
                      fs::owner_read | fs::owner_write)))
    return llvm::errorCodeToError(error);

  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  // Only root may give a file away, and for others it is theirs already.
  (void)fs::changeFileOwnership(descriptor, status.getUser(),
                                status.getGroup());
  out << text;
  out.flush();
  error = fs::setPermissions(descriptor, status.permissions());
  if (!error && !hasName &&
      linkat(AT_FDCWD, ("/proc/self/fd/" + std::to_string(descriptor)).c_str(),
             AT_FDCWD, temporary.c_str(), AT_SYMLINK_FOLLOW))
    error = llvm::errnoAsErrorCode();
  out.close();
  if (out.has_error())
    error = out.error();
  out.clear_error();
  return llvm::errorCodeToError(error ? error : fs::rename(temporary, target));
}
