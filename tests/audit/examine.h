#pragma once

#include <string>
#include <vector>

#include "smemlint/ir/unit.h"

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace smemlint::audit {

struct Omission {
  Location where;
  std::string text;
};

/// The audit of one kernel. `functions` and `gap` are the Testimony's.
struct KernelAnalysis {
  std::uint64_t items = 0;
  std::vector<Omission> omissions;
  std::vector<Location> functions;
  std::string gap;
};

/// Compares a lowered kernel with Clang's code for it. That takes place in a process of its own, so the AST
/// stays as it is and a crash is only a gap.
KernelAnalysis examine(const ir::Kernel& kernel, const clang::FunctionDecl& function);

}  // namespace smemlint::audit
