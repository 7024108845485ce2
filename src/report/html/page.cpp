#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

#include "../overview.h"
#include "markup.h"
#include "smemlint/report/names.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report {
namespace {

using html::HtmlWriter;

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
// NOLINTBEGIN(*-avoid-c-arrays): the size comes from the file.
constexpr char kStyle[] = {
#embed "page.css"
    , 0};
constexpr char kScript[] = {
#embed "page.js"
    , 0};
// NOLINTEND(*-avoid-c-arrays)
#pragma clang diagnostic pop

/// How many items start expanded; collapsed ones keep long reports fast.
constexpr std::size_t kOpenItems = 10;

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>smemlint report</title>
)";

constexpr const char* kArrowHead =
    R"(<svg width="0" height="0" aria-hidden="true"><marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" )"
    R"(markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker></svg>)";

void addFilter(HtmlWriter& page, const char* label, const char* id, const std::set<std::string>& values) {
  page.add(R"(<label>{} <select id="{}"><option value="">all</option>)", label, id);
  for (const std::string& value : values) page.add(R"(<option value="{}">{}</option>)", value, value);
  page.add("</select></label>\n");
}

void addHeader(HtmlWriter& page, const Report& report, const ReportContext& context) {
  std::set<std::string> rules;
  std::set<std::string> files;
  for (const Finding& finding : report.findings) {
    rules.insert(finding.rule);
    files.insert(displayPath(finding.where.file, context.directory));
  }
  for (const KernelResult& kernel : report.kernels)
    files.insert(displayPath(kernel.where.file, context.directory));
  page.add("<header><h1>smemlint</h1>\n");
  addFilter(page, "Rule", "rule", rules);
  addFilter(page, "File", "file", files);
  page.add(R"(<a href="#kernels">Kernels</a><p>{}</p></header>)", totals(report));
}

void addOverview(HtmlWriter& page, const std::vector<const Finding*>& findings,
                 const std::vector<SourceKernel>& kernels, const ReportContext& context) {
  const auto countOf = [&](Severity severity) -> std::size_t {
    return std::ranges::count(findings, severity, &Finding::severity);
  };
  const std::size_t urgent =
      countOf(Severity::Error) != 0 ? countOf(Severity::Error) : countOf(Severity::Warning);
  page.add(R"(<section id="overview"><h2>{}</h2>)", urgent != 0 ? "Fix first" : "Nothing to fix");
  for (const auto [number, finding] :
       llvm::enumerate(llvm::ArrayRef(findings).take_front(std::min(urgent, kOpenItems)))) {
    page.add(R"(<p><span class="tag {}">{}</span> <a href="#finding{}"><code>{}</code></a> {}</p>)",
             nameOf(finding->severity), finding->rule, number, html::placeName(finding->where, context),
             foldTemplateArguments(finding->message));
  }
  if (urgent > kOpenItems) page.add("<p>And {} more below.</p>", urgent - kOpenItems);
  for (const auto& [reason, skipped] : skipCausesOf(kernels)) {
    page.add(R"(<p><span class="tag skipped">not examined</span> <a href="#gaps">{}</a>: {}</p>)",
             counted(skipped.size(), "kernel"), foldTemplateArguments(reason));
  }
  if (const std::string unreached = unreachedTotals(kernels); !unreached.empty())
    page.add(
        R"(<p><span class="tag note">not reached</span> <a href="#kernels">{}</a> with a shared access or a barrier</p>)",
        unreached);
  page.add("</section>\n");
}

/// Lists what was not checked, which would otherwise look clean.
void addGaps(HtmlWriter& page, const Report& report, const ReportContext& context) {
  const std::vector<SkippedKernel> skips = skipsOf(report);
  if (report.errors.empty() && skips.empty() && report.compileErrors.empty() && report.missingHeaders.empty())
    return;
  page.add(R"(<h2 id="gaps">What could not be read</h2><ul>)");
  const auto add = [&](const char* label, const Location& where, const std::string& message) {
    page.add("<li><code>{}</code> {}: {}\n", html::placeName(where, context), label, message);
  };
  for (const triage::FileError& error : report.errors) add("error", {.file = error.file}, error.message);
  for (const SkippedKernel& skip : skips) add("skipped", skip.where, skip.message);
  for (const LocatedMessage& header : report.missingHeaders)
    add("missing header", header.where, header.message);
  for (const LocatedMessage& error : report.compileErrors) add("compile error", error.where, error.message);
  page.add("</ul>");
}

}  // namespace

void writeHtml(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  out << kHead << "<style>\n" << kStyle << "</style>\n";
  HtmlWriter page(out);
  addHeader(page, report, context);
  page.add("<main>");
  const std::vector<const Finding*> findings = gravestFirst(report);
  addOverview(page, findings, sourceKernelsOf(report), context);
  page.add(R"(<h2>Findings <span id="count" role="status">({})</span></h2>)", findings.size());
  for (const auto [number, finding] : llvm::enumerate(findings))
    addFinding(page, *finding, context, number, number < kOpenItems);
  addGaps(page, report, context);
  page.add(R"(<h2 id="kernels">Kernels</h2>)");
  for (const auto [number, kernel] : llvm::enumerate(report.kernels))
    addKernel(page, kernel, context, number < kOpenItems);
  out << "</main>" << kArrowHead << "\n<script>\n" << kScript << "</script>\n</html>\n";
}

}  // namespace smemlint::report
