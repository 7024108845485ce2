#pragma once

#include "smemlint/lower/call_graph.h"
#include "smemlint/lower/translate.h"
#include "smemlint/lower/variation.h"

namespace smemlint::lower {

/// Says where the real build may compile other code than the parse has seen: for another architecture, or by
/// a flag that is not honoured.
class OtherBuilds {
 public:
  OtherBuilds(const Parsed& parsed, const ParseOptions& options, SourceMap& sources);

  /// `functions` are a kernel and all that it calls.
  void enterDoubts(llvm::ArrayRef<CallGraph::Function> functions, ir::Ledger& ledger);

  /// One for each reason that the user can do something about.
  [[nodiscard]] const std::vector<Remark>& notices() const { return notices_; }

 private:
  struct Reading {
    const ConditionalText& variant;
    Variation variation;
  };

  /// Invalid if the function is the same in that reading.
  clang::SourceLocation difference(Reading& reading, const clang::FunctionDecl& function);
  void notifyOfSkippedKernel(const ConditionalText& variant);
  void notify(const Location& where, const std::string& text);

  const Parsed& parsed_;
  const ParseOptions& options_;
  SourceMap& sources_;
  std::vector<Reading> readings_;
  std::vector<Remark> notices_;
};

}  // namespace smemlint::lower
