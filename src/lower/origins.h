#pragma once

#include <llvm/Support/SaveAndRestore.h>

#include "ownership.h"
#include "smemlint/ir/program.h"
#include "smemlint/parse/source_map.h"

namespace smemlint::lower {

using namespace parse;

/// Records the source range, inlined call stack and statement of IR instructions. Lines and columns are
/// looked up only at the end, since simplification removes most instructions.
class LocationTracker {
 public:
  /// The source position being lowered. Inside a library it stays at the user's call.
  struct SourcePosition {
    std::uint32_t frame = 0;
    std::uint32_t statement = 0;
    std::optional<SourceRange> libraryCall;
    bool inCollective = false;
    const Expr* value = nullptr;  ///< The innermost read or call outside system headers.
  };

  LocationTracker(ir::Program& program, SourceMap& sources, LibraryDetector& ownership)
      : program_(program), sources_(sources), ownership_(ownership) {}

  ir::SiteId site(SourceRange range, ir::Site details = {});
  /// Notes the read or call that the next sites belong to, until the result goes.
  [[nodiscard]] llvm::SaveAndRestore<const Expr*> enterValue(const Expr& value) {
    return {position.value, position.libraryCall ? position.value : &value};
  }
  void enterCall(const FunctionDecl& callee, SourceRange call);
  void enterStatement(const Stmt& statement, bool inBraces);
  /// Looks up lines and columns for the source records that the IR still refers to.
  void resolve();

  SourcePosition position;

 private:
  struct PendingSite {
    SourceRange range;
    const Expr* value = nullptr;  ///< The expression that the site reads or calls, if it is one.
  };

  struct PendingFrame {
    const FunctionDecl* function;
    SourceRange call;
  };

  void resolveSite(ir::SiteId id);
  void resolveFrame(std::uint32_t frame);
  void resolveStatement(std::uint32_t statement);

  ir::Program& program_;
  SourceMap& sources_;
  LibraryDetector& ownership_;
  std::vector<PendingSite> sites_{1};
  std::vector<PendingFrame> frames_;
  std::vector<const Stmt*> statements_;
};

}  // namespace smemlint::lower
