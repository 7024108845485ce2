#include "audit.h"

#include <clang/AST/Decl.h>
#include <fmt/format.h>

#include <map>

#include "declarations.h"
#include "examine.h"
#include "smemlint/lower/call_graph.h"
#include "smemlint/lower/translate.h"
#include "smemlint/parse/parse.h"
#include "smemlint/parse/source_map.h"
#include "smemlint/support/error.h"
#include "smemlint/support/text.h"

namespace smemlint::audit {
namespace {

using clang::FunctionDecl;

bool holds(const Location& text, const Location& point) {
  return text.file == point.file && text.line <= point.line && point.line <= text.endLine;
}

/// Clang drops some statements with errors and leaves no trace of them in the AST.
std::string errorIn(const std::vector<Location>& functions, const std::vector<LocatedMessage>& errors) {
  for (const LocatedMessage& error : errors) {
    if (llvm::any_of(functions, [&](const Location& function) { return holds(function, error.where); }))
      return fmt::format("{}:{} does not compile", error.where.file, error.where.line);
  }
  return "";
}

class Auditor {
 public:
  explicit Auditor(const Settings& settings) : settings_(settings) {}

  [[nodiscard]] bool hasSeenFile() const { return hasSeenFile_; }

  /// Every kernel is unaccounted for until the frontend hands it over.
  void expectKernels(clang::ASTContext& ast) {
    if (std::exchange(hasSeenFile_, true)) return;
    parse::SourceMap sources(ast);
    for (const FunctionDecl* kernel : takeInventory(ast).kernels)
      unlisted_[kernel] = {sources.locate(kernel->getLocation()), parse::displayName(*kernel),
                           "the kernel is not listed"};
  }

  void take(ir::Kernel kernel, const FunctionDecl& function) {
    expectKernels(function.getASTContext());
    if (settings_.tamper && !settings_.tamper(kernel)) return;
    unlisted_.erase(&function);
    const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
    const bool isSurplus = pattern != nullptr && ++instantiations_[pattern] > settings_.instantiations;
    examined_.push_back({kernel.where, kernel.name, isSurplus ? surplus() : examine(kernel, function)});
  }

  [[nodiscard]] Report report(const std::vector<LocatedMessage>& errors) const {
    Report report;
    for (const auto& [where, name, result] : examined_) {
      report.items += result.items;
      for (const Omission& omission : result.omissions)
        report.unaccounted.push_back({omission.where, name, omission.text});
      if (const std::string gap = result.gap.empty() ? errorIn(result.functions, errors) : result.gap;
          gap.empty())
        ++report.audited;
      else
        report.notAudited.push_back({where, name, gap});
    }
    llvm::append_range(report.unaccounted, unlisted_.values());
    return report;
  }

 private:
  struct Examined {
    Location where;
    std::string name;
    KernelAnalysis result;
  };

  [[nodiscard]] KernelAnalysis surplus() const {
    return {.gap = fmt::format("past the first {} of its template",
                               counted(settings_.instantiations, "instantiation"))};
  }

  const Settings& settings_;
  bool hasSeenFile_ = false;
  std::vector<Examined> examined_;
  llvm::MapVector<const FunctionDecl*, LocatedMessage> unlisted_;
  std::map<const FunctionDecl*, unsigned> instantiations_;
};

/// Remarks that differ only in their kernel, as those on one template do, share a line.
std::string printRemarks(const std::vector<LocatedMessage>& remarks, std::string_view label) {
  std::map<std::pair<Location, std::string>, llvm::SetVector<llvm::StringRef>> kernels;
  for (const LocatedMessage& remark : remarks) kernels[{remark.where, remark.text}].insert(remark.kernel);
  std::string lines;
  for (const auto& [key, names] : kernels) {
    const auto& [where, text] = key;
    lines += fmt::format("{}:{}:{}: {}: {} [{}{}]\n", where.file, where.line, where.column, label, text,
                         names.front().str(),
                         names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
  }
  return lines;
}

}  // namespace

Report auditFile(const ParseOptions& options, const Settings& settings) {
  Auditor auditor(settings);
  const parse::ParseReport parsed = lower::translate(
      options, [&](const ir::Kernel& kernel, const ir::KernelCallers& /*launchers*/,
                   const lower::KernelSyntax& syntax) { auditor.take(kernel, syntax.function); });
  if (!parsed.failure.empty()) throw InputError("{}: {}", options.file, parsed.failure);
  // The frontend shows the AST only along with a kernel.
  if (!auditor.hasSeenFile())
    parse::parseFile(options, [&](const parse::ParsedFile& again, parse::ParseReport& /*report*/) {
      auditor.expectKernels(again.context);
    });
  std::vector<LocatedMessage> errors;
  for (const smemlint::LocatedMessage& error : parsed.errors)
    errors.push_back({.where = error.where, .text = error.message});
  return auditor.report(errors);
}

std::string print(const Report& report) {
  return printRemarks(report.notAudited, "not audited") + printRemarks(report.unaccounted, "unaccounted") +
         fmt::format("kernels audited: {}, not audited: {}, items checked: {}, unaccounted: {}\n",
                     report.audited, report.notAudited.size(), report.items, report.unaccounted.size());
}

}  // namespace smemlint::audit
