#include <fmt/format.h>
#include <llvm/Support/JSON.h>

#include "smemlint/report/fingerprints.h"
#include "smemlint/report/formats.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report {
namespace {

const char* gitlabSeverity(Severity severity) {
  switch (severity) {
    case Severity::Note: return "info";
    case Severity::Warning: return "major";
    case Severity::Error: break;
  }
  return "critical";
}

}  // namespace

void writeGitlab(const triage::Report& report, const Context& context, llvm::raw_ostream& out) {
  using llvm::json::Object;
  llvm::json::Array issues;
  for (const std::string& fingerprint : fingerprints(report.findings, context)) {
    const Finding& finding = report.findings[issues.size()];
    issues.push_back(
        Object{{"description", validUtf8(fmt::format("{}; help: {}", finding.message, finding.help))},
               {"check_name", finding.rule},
               {"fingerprint", fingerprint},
               {"severity", gitlabSeverity(finding.severity)},
               {"location", Object{{"path", validUtf8(displayPath(finding.where.file, context.directory))},
                                   {"lines", Object{{"begin", finding.where.line}}}}}});
  }
  llvm::json::OStream(out, /*IndentSize=*/2).value(std::move(issues));
  out << '\n';
}

}  // namespace smemlint::report
