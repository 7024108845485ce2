#pragma once

#include "smemlint/analysis/analyze.h"
#include "smemlint/facts/facts.h"
#include "smemlint/lower/signature.h"

namespace smemlint::analysis {

/// Turns the facts about the kernels of one file into findings, with their pictures and reproducers.
class Reporter {
 public:
  explicit Reporter(const Request& request) : request_(request) {}

  std::vector<Finding> report(const facts::KernelFacts& facts, const lower::KernelSyntax& syntax);
  /// Turns its repairs into edits.
  void writeFixes(Finding& finding, const lower::KernelSyntax& syntax) const;

 private:
  Reproducer reproduce(const facts::KernelFacts& facts, const facts::Hazard& hazard,
                       const lower::KernelSyntax& syntax);

  const Request& request_;
  std::optional<ir::UndefinedSymbols> undefinedSymbols_;
};

}  // namespace smemlint::analysis
