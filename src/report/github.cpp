#include <fmt/format.h>

#include "smemlint/report/folding.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/names.h"
#include "smemlint/report/skips.h"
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
                       const std::vector<std::string>& lines, const Context& context) {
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

}  // namespace

void writeGithub(const triage::Report& report, const Context& context, llvm::raw_ostream& out) {
  for (const Finding& finding : report.findings) {
    std::vector<std::string> lines{finding.message};
    for (const Remark& remark : finding.related) {
      if (remark.inLibrary) continue;
      lines.push_back(fmt::format("{}:{}: {}", displayPath(remark.where.file, context.directory),
                                  remark.where.line, remark.message));
    }
    for (std::string& line : splitLines("help: " + finding.help)) lines.push_back(std::move(line));
    const std::string_view level = finding.severity == Severity::Note ? "notice" : nameOf(finding.severity);
    out << annotation(level, finding.where, fmt::format("smemlint ({})", finding.rule), lines, context);
  }
  for (const triage::FileError& error : report.errors) {
    out << annotation("error", {.file = error.file}, "smemlint", {error.message}, context);
  }
  for (const Skip& skip : skipsOf(report))
    out << annotation(skip.failsRun ? "error" : "notice", skip.where, "smemlint", {"skipped " + skip.message},
                      context);
  for (const Remark& notice : report.notices)
    out << annotation("notice", notice.where, "smemlint", {notice.message}, context);
}

}  // namespace smemlint::report
