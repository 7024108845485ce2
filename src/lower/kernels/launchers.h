#pragma once

#include <map>

#include "../lowering.h"
#include "lost_code.h"

namespace smemlint::lower {

/// Finds the code that leads to the launches of each kernel.
class LauncherFinder {
 public:
  LauncherFinder(FileContext& file, const LostCode& lost) : file_(file), lost_(lost) {}

  /// The launches that it cannot hand over go into the ledger.
  ir::Launchers find(CallGraph::Function kernel, ir::Ledger& ledger);
  /// The kernel and all that may lead to its launch.
  llvm::SetVector<CallGraph::Function> leadingTo(CallGraph::Function kernel);

  /// The kernels so far, their callers, and the functions from which those may get a size or an argument.
  [[nodiscard]] llvm::DenseSet<CallGraph::Function> involved();

 private:
  using Function = CallGraph::Function;

  llvm::ArrayRef<Function> callersOf(Function function);
  bool mayBeCalledUnseen(Function function);
  bool isRecursive(Function function);
  ir::Launchers::Lazy lazily(Function function);

  FileContext& file_;
  const LostCode& lost_;
  llvm::SetVector<Function> onTheWay_;
  llvm::DenseSet<Function> scanned_;
  llvm::DenseSet<const clang::Decl*> givenDynamicBytes_;  ///< The kernels, by a launch in one of those.
  std::map<Function, ir::HostProgram> programs_;
};

}  // namespace smemlint::lower
