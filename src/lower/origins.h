#pragma once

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
  };

  LocationTracker(ir::Program& program, SourceMap& sources, LibraryDetector& ownership)
      : program_(program), sources_(sources), ownership_(ownership) {}

  ir::SiteId site(SourceRange range, ir::Site details = {});
  void enterCall(const FunctionDecl& callee, SourceRange call);
  void enterStatement(const Stmt& statement, bool inBraces);
  /// Looks up lines and columns for the source records that the IR still refers to.
  void resolve();

  SourcePosition position;

 private:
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
  std::vector<SourceRange> sites_{1};
  std::vector<PendingFrame> frames_;
  std::vector<const Stmt*> statements_;
};

}  // namespace smemlint::lower
