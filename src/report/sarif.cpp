#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <map>

#include "smemlint/report/fingerprints.h"
#include "smemlint/report/names.h"
#include "smemlint/report/rule_pages.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

// Section numbers are those of the SARIF 2.1.0 specification.

namespace smemlint::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;

constexpr const char* kSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Escapes braces (placeholders, 3.11.5) and link syntax (3.11.6).
std::string escape(std::string_view text) {
  const bool mimicsLink = text.find("](") != std::string_view::npos;
  std::string escaped;
  for (const char c : validUtf8(text)) {
    if (c == '{' || c == '}') escaped += c;
    if (mimicsLink && (c == '[' || c == ']')) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

Object message(std::string_view text) { return Object{{"text", escape(text)}}; }

Object artifact(const std::string& file, const ReportContext& context) {
  const std::string path = displayPath(file, context.directory);
  std::string uri;
  for (const char c : path) {
    const bool unreserved = llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c);
    uri += unreserved ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  if (path.starts_with('/')) return Object{{"uri", "file://" + uri}};
  return Object{{"uri", uri}, {"uriBaseId", "%SRCROOT%"}};
}

Object region(const Location& where, const ReportContext& context) {
  const auto [endLine, endColumn] =
      std::max(std::pair(where.line, where.column), std::pair(where.endLine, where.endColumn));
  return Object{{"startLine", where.line},
                {"startColumn", utf16Column(context.sources.line(where.file, where.line), where.column)},
                {"endLine", endLine},
                {"endColumn", utf16Column(context.sources.line(where.file, endLine), endColumn)}};
}

Object location(const Location& where, const ReportContext& context) {
  if (where.file.empty()) return {};
  Object physical{{"artifactLocation", artifact(where.file, context)}};
  if (where.valid()) physical["region"] = region(where, context);
  return Object{{"physicalLocation", std::move(physical)}};
}

Object location(const LocatedMessage& remark, const ReportContext& context) {
  Object result = location(remark.where, context);
  result["message"] = message(remark.message);
  return result;
}

Object codeFlow(const std::vector<LocatedMessage>& flow, const ReportContext& context) {
  // Put all threads' steps in one SARIF threadFlow, since viewers show only the first.
  Array steps;
  for (const LocatedMessage& step : flow) steps.push_back(Object{{"location", location(step, context)}});
  return Object{{"threadFlows", Array{Object{{"locations", std::move(steps)}}}}};
}

Object fix(const Fix& fix, const ReportContext& context) {
  std::map<std::string, Array> replacements;
  for (const Edit& edit : fix.edits) {
    replacements[edit.range.file].push_back(
        Object{{"deletedRegion", region(edit.range, context)},
               {"insertedContent", Object{{"text", validUtf8(edit.text)}}}});
  }
  Array changes;
  for (auto& [file, list] : replacements)
    changes.push_back(
        Object{{"artifactLocation", artifact(file, context)}, {"replacements", std::move(list)}});
  return Object{{"description", message(fix.description)},
                {"artifactChanges", std::move(changes)},
                {"properties", Object{{"safe", fix.safe}}}};
}

Object result(const Finding& finding, const std::string& fingerprint, const ReportContext& context) {
  // GitHub shows a related location only if the message links to it.
  std::string text = escape(finding.message) + '.';
  Array related;
  for (const LocatedMessage& remark : finding.related) {
    Object place = location(remark, context);
    place["id"] = related.size() + 1;
    related.push_back(std::move(place));
    if (!remark.inLibrary)
      text += fmt::format("\n[Note {0}]({0}): {1}.", related.size(), escape(remark.message));
  }
  if (!finding.doubts.empty() && finding.severity == Severity::Note)
    text += fmt::format("\nDoubt: {}.", escape(finding.doubts.front().message));
  if (!finding.help.empty()) text += fmt::format("\nHelp: {}.", escape(finding.help));

  Object primary = location(finding.where, context);
  if (!finding.kernel.empty())
    primary["logicalLocations"] = Array{Object{{"name", validUtf8(finding.kernel)}, {"kind", "function"}}};
  Object result{{"ruleId", finding.rule},
                {"level", std::string(nameOf(finding.severity))},
                {"message", Object{{"text", text}}},
                {"locations", Array{std::move(primary)}},
                {"partialFingerprints", Object{{"smemlint/v1", fingerprint}}}};
  const auto rule = std::ranges::find(context.rules, finding.rule, &Rule::id);
  if (rule != context.rules.end()) result["ruleIndex"] = rule - context.rules.begin();
  if (!related.empty()) result["relatedLocations"] = std::move(related);
  if (!finding.flow.empty()) result["codeFlows"] = Array{codeFlow(finding.flow, context)};
  Array fixes;
  for (const Fix& alternative : finding.fixes) {
    if (!alternative.edits.empty()) fixes.push_back(fix(alternative, context));
  }
  if (!fixes.empty()) result["fixes"] = std::move(fixes);
  return result;
}

/// Strips links to other manual pages, which a viewer cannot open.
std::string withoutRelativeLinks(std::string_view page) {
  const llvm::Regex link(R"(\[([^][]*)\]\([^():]*\.md[^()]*\))");
  std::string text(page);
  while (link.match(text)) text = link.sub("\\1", text);
  return text;
}

Object descriptor(const Rule& rule) {
  constexpr std::size_t kGithubLengthLimit = 1024;
  const std::string page = withoutRelativeLinks(rulePage(rule.id).empty() ? rule.summary : rulePage(rule.id));
  std::string opening = llvm::StringRef(page).split("\n\n").second.split("\n\n").first.trim().str();
  std::ranges::replace(opening, '\n', ' ');
  if (opening.empty() || escape(opening).size() > kGithubLengthLimit) opening = rule.summary;

  const bool isDefault = rule.group == RuleGroup::Default;
  return Object{
      {"id", std::string(rule.id)},
      {"shortDescription", message(rule.summary)},
      {"fullDescription", message(opening)},
      // GitHub renders the Markdown as it stands, and would show doubled braces in the examples.
      {"help", Object{{"text", escape(page)}, {"markdown", validUtf8(page)}}},
      {"defaultConfiguration", Object{{"level", std::string(nameOf(rule.severity))}, {"enabled", isDefault}}},
      {"properties", Object{{"tags", Array{"cuda", rule.group == RuleGroup::Performance ? "performance"
                                                                                        : "correctness"}}}}};
}

/// Lists what was not checked, which would otherwise look clean.
Object invocation(const Report& report, const ReportContext& context) {
  Array notifications;
  const auto notify = [&](const char* level, const Location& where, const std::string& text) {
    notifications.push_back(
        Object{{"level", level}, {"message", message(text)}, {"locations", Array{location(where, context)}}});
  };
  // A notification of an error says that the run has failed (3.20.21).
  for (const triage::FileError& error : report.errors)
    notify(error.onlySkipped ? "warning" : "error", {.file = error.file}, error.message);
  for (const SkippedKernel& skip : skipsOf(report)) notify("warning", skip.where, "skipped " + skip.message);
  for (const LocatedMessage& header : report.missingHeaders)
    notify("note", header.where, fmt::format("missing header '{}'", header.message));
  for (const LocatedMessage& notice : report.notices) notify("note", notice.where, notice.message);
  return Object{{"executionSuccessful", std::ranges::all_of(report.errors, &triage::FileError::onlySkipped)},
                {"toolExecutionNotifications", std::move(notifications)}};
}

}  // namespace

void writeSarif(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  Array rules;
  for (const Rule* rule : context.rules) rules.push_back(descriptor(*rule));
  Array results;
  for (const std::string& fingerprint : fingerprints(report.findings, context))
    results.push_back(result(report.findings[results.size()], fingerprint, context));

  Object driver{{"name", "smemlint"},
                {"version", SMEMLINT_VERSION},
                {"semanticVersion", SMEMLINT_VERSION},
                {"rules", std::move(rules)}};
  Object run{{"tool", Object{{"driver", std::move(driver)}}},
             {"columnKind", "utf16CodeUnits"},
             {"invocations", Array{invocation(report, context)}},
             {"results", std::move(results)}};
  llvm::json::OStream(out, /*IndentSize=*/2)
      .value(Object{{"$schema", kSchema}, {"version", "2.1.0"}, {"runs", Array{std::move(run)}}});
  out << '\n';
}

}  // namespace smemlint::report
