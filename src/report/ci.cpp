#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>

#include <map>

#include "smemlint/report/fingerprints.h"
#include "smemlint/report/names.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report {
namespace {

std::string percentEncode(std::string_view text, std::string_view special) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = special.find(c) == std::string_view::npos;
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string property(std::string_view text) { return percentEncode(printable(text), "%:,"); }

std::string annotation(std::string_view level, const Location& where, std::string_view title,
                       const std::vector<std::string>& lines, const ReportContext& context) {
  std::string command =
      fmt::format("::{} file={}", level, property(displayPath(where.file, context.directory)));
  if (where.valid()) command += fmt::format(",line={}", where.line);
  if (where.endLine > where.line) {
    // GitHub takes columns only within one line.
    command += fmt::format(",endLine={}", where.endLine);
  } else if (where.endColumn > where.column) {
    const std::string_view line = context.sources.line(where.file, where.line);
    command += fmt::format(",col={},endColumn={}", characterColumn(line, where.column),
                           characterColumn(line, where.endColumn));
  }
  command += fmt::format(",title={}", property(title));
  std::string_view separator = "::";
  for (const std::string& line : lines) {
    command += fmt::format("{}{}", separator, percentEncode(printable(foldTemplateArguments(line)), "%"));
    separator = "%0A";
  }
  return command + '\n';
}

const char* gitlabSeverity(Severity severity) {
  switch (severity) {
    case Severity::Note: return "info";
    case Severity::Warning: return "major";
    case Severity::Error: break;
  }
  return "critical";
}

}  // namespace

void writeGithub(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  for (const Finding& finding : report.findings) {
    std::vector<std::string> lines{finding.message};
    for (const LocatedMessage& remark : finding.related) {
      if (remark.inLibrary) continue;
      lines.push_back(fmt::format("{}:{}: {}", displayPath(remark.where.file, context.directory),
                                  remark.where.line, remark.message));
    }
    llvm::append_range(lines, splitLines("help: " + finding.help));
    const std::string_view level = finding.severity == Severity::Note ? "notice" : nameOf(finding.severity);
    out << annotation(level, finding.where, fmt::format("smemlint ({})", finding.rule), lines, context);
  }
  for (const triage::FileError& error : report.errors)
    out << annotation("error", {.file = error.file}, "smemlint", {error.message}, context);
  for (const SkippedKernel& skip : skipsOf(report))
    out << annotation(skip.failsRun ? "error" : "notice", skip.where, "smemlint", {"skipped " + skip.message},
                      context);
  for (const LocatedMessage& notice : report.notices)
    out << annotation("notice", notice.where, "smemlint", {notice.message}, context);
}

void writeGitlab(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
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
  // Report failed files, which would otherwise look clean.
  for (const triage::FileError& error : report.errors) {
    const std::string key = displayPath(error.file, context.directory) + '\n' + error.message;
    add({.file = error.file, .line = 1}, "smemlint", "blocker", error.message, hashOf(key));
  }
  std::map<std::string, unsigned> namesakes;
  for (const SkippedKernel& skip : skipsOf(report)) {
    const std::string key = displayPath(skip.where.file, context.directory) + '\n' + skip.name;
    add(skip.where, "skipped", skip.failsRun ? "blocker" : "info", "skipped " + skip.message,
        hashOf(fmt::format("{}\n{}", key, namesakes[key]++)));
  }
  llvm::json::OStream(out, /*IndentSize=*/2).value(std::move(issues));
  out << '\n';
}

}  // namespace smemlint::report
