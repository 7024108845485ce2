#pragma once

#include <map>

#include "host_view.h"
#include "lost_code.h"
#include "lower/lowering.h"

namespace smemlint::frontend {

/// Finds the code that leads to the launches of each kernel.
class LauncherFinder {
 public:
  LauncherFinder(const Parsed& parsed, FileContext& file, const LostCode& lost)
      : file_(file), lost_(lost), hostView_(parsed, file.sources) {}

  /// The launches that it cannot hand over go into the ledger.
  ir::Launchers find(CallGraph::Function kernel, ir::Ledger& ledger);
  /// The kernels so far, their callers, and the functions from which those may get a size or an argument.
  [[nodiscard]] llvm::DenseSet<CallGraph::Function> involved();

 private:
  using Function = CallGraph::Function;

  llvm::ArrayRef<Function> callersOf(Function function);
  void enter(Function function, ir::Ledger& ledger);
  bool mayBeCalledUnseen(Function function);
  bool isRecursive(Function function);
  ir::Launchers::Lazy lazily(Function function);

  FileContext& file_;
  const LostCode& lost_;
  HostView hostView_;
  llvm::SetVector<Function> onTheWay_;
  std::map<Function, ir::HostProgram> programs_;
};

}  // namespace smemlint::frontend
