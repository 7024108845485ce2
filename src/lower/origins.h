#pragma once

#include "ownership.h"
#include "smemlint/ir/program.h"
#include "smemlint/parse/source_map.h"

namespace smemlint::lower {

using namespace parse;

/// Hands out the sites, frames and statements of a program. Most of them die in simplification, so lines and
/// columns are looked up only at the end.
class Origins {
 public:
  /// Where lowering stands. Inside a library, it stays at the user's call.
  struct Position {
    std::uint32_t frame = 0;
    std::uint32_t statement = 0;
    std::optional<clang::SourceRange> libraryCall;
    bool inCollective = false;
  };

  Origins(ir::Program& program, SourceMap& sources, Ownership& ownership)
      : program_(program), sources_(sources), ownership_(ownership) {}

  ir::SiteId site(clang::SourceRange range, ir::Site details = {});
  void enterCall(const clang::FunctionDecl& callee, clang::SourceRange call);
  void enterStatement(const clang::Stmt& statement, bool inBraces);
  /// Fills in what the remaining code refers to.
  void resolve();

  Position position;

 private:
  struct PendingFrame {
    const clang::FunctionDecl* function;
    clang::SourceRange call;
  };

  void resolveSite(ir::SiteId id);
  void resolveFrame(std::uint32_t frame);
  void resolveStatement(std::uint32_t statement);

  ir::Program& program_;
  SourceMap& sources_;
  Ownership& ownership_;
  std::vector<clang::SourceRange> sites_{1};
  std::vector<PendingFrame> frames_;
  std::vector<const clang::Stmt*> statements_;
};

}  // namespace smemlint::lower
