#pragma once

#include "smemlint/analysis/analyze.h"
#include "smemlint/facts/facts.h"
#include "smemlint/frontend/signature.h"

namespace smemlint::analysis {

/// Turns the facts about the kernels of one file into findings, with their pictures and reproducers.
class Reporter {
 public:
  explicit Reporter(const Request& request) : request_(request) {}

  std::vector<Finding> report(const facts::KernelFacts& facts, const frontend::KernelSyntax& syntax);
  /// Turns its repairs into edits.
  void writeFixes(Finding& finding, const frontend::KernelSyntax& syntax) const;

 private:
  Reproducer reproduce(const facts::KernelFacts& facts, const facts::Hazard& hazard,
                       const frontend::KernelSyntax& syntax);

  const Request& request_;
  std::optional<ir::UndefinedSymbols> undefinedSymbols_;
};

}  // namespace smemlint::analysis
