#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

#include <map>

#include "smemlint/report/fingerprints.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/skips.h"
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
  const auto add = [&](const Location& where, std::string_view check, const char* severity,
                       const std::string& description, const std::string& fingerprint) {
    issues.push_back(
        Object{{"description", validUtf8(description)},
               {"check_name", std::string(check)},
               {"fingerprint", fingerprint},
               {"severity", severity},
               {"location", Object{{"path", validUtf8(displayPath(where.file, context.directory))},
                                   {"lines", Object{{"begin", where.line}}}}}});
  };
  for (const auto& [finding, fingerprint] :
       llvm::zip_equal(report.findings, fingerprints(report.findings, context)))
    add(finding.where, finding.rule, gitlabSeverity(finding.severity),
        fmt::format("{}; help: {}", finding.message, finding.help), fingerprint);
  // Or a file that was not checked would look clean.
  for (const triage::FileError& error : report.errors) {
    const std::string key = displayPath(error.file, context.directory) + '\n' + error.message;
    add({.file = error.file, .line = 1}, "smemlint", "blocker", error.message,
        fmt::format("{:016x}", llvm::xxh3_64bits(key)));
  }
  std::map<std::string, unsigned> namesakes;
  for (const Skip& skip : skipsOf(report)) {
    const std::string key = displayPath(skip.where.file, context.directory) + '\n' + skip.name;
    add(skip.where, "skipped", skip.failsRun ? "blocker" : "info", "skipped " + skip.message,
        fmt::format("{:016x}", llvm::xxh3_64bits(fmt::format("{}\n{}", key, namesakes[key]++))));
  }
  llvm::json::OStream(out, /*IndentSize=*/2).value(std::move(issues));
  out << '\n';
}

}  // namespace smemlint::report
