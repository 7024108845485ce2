#pragma once

#include <map>

#include "../lowering.h"
#include "lost_code.h"

namespace smemlint::lower {

/// A key that identifies a function across parses and files.
std::string signature(const FunctionDecl& function);

/// Finds the code that leads to the launches of each kernel.
class LauncherFinder {
 public:
  using Function = CallGraph::Function;

  LauncherFinder(FileContext& file, const DroppedCode& lost) : file_(file), lost_(lost) {}

  /// Finds the host code that launches `kernel`. Records launches that it cannot trace as gaps in `ledger`.
  ir::KernelCallers find(Function kernel, ir::Ledger& ledger);
  /// The functions behind KernelCallers::outermost of the latest find().
  [[nodiscard]] ArrayRef<Function> outermost() const { return outermost_; }
  /// The kernel and its transitive callers.
  llvm::SetVector<Function> leadingTo(Function kernel);

  /// The kernels passed to find(), their callers, and callees that may compute a size or an argument.
  [[nodiscard]] llvm::DenseSet<Function> involved();

 private:
  ArrayRef<Function> callersOf(Function function);
  bool mayBeCalledUnseen(Function function);
  bool isRecursive(Function function);
  ir::KernelCallers::Lazy lazily(Function function);

  FileContext& file_;
  const DroppedCode& lost_;
  std::vector<Function> outermost_;
  llvm::SetVector<Function> onTheWay_;
  llvm::DenseSet<Function> scanned_;
  llvm::DenseSet<const Decl*> givenDynamicBytes_;  ///< Kernels launched with dynamic shared memory.
  std::map<Function, ir::HostProgram> programs_;
};

}  // namespace smemlint::lower
