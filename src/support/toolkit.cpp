#include "smemlint/support/toolkit.h"

#include <llvm/Support/FileSystem.h>

#include <algorithm>

namespace smemlint {

std::vector<std::string> toolkitHeaderFolders(const std::string& root) {
  std::vector<std::string> folders{root + "/include"};
  std::error_code error;
  for (llvm::sys::fs::directory_iterator target(root + "/targets", error), end; !error && target != end;
       target.increment(error))
    folders.push_back(target->path() + "/include");
  std::sort(folders.begin() + 1, folders.end(), std::greater<>());
  return folders;
}

}  // namespace smemlint
