#include <fmt/format.h>

#include "smemlint/report/formats.h"
#include "smemlint/report/names.h"
#include "smemlint/report/printer.h"

namespace smemlint::report {

void writeText(const triage::Report& report, const Context& context, llvm::raw_ostream& out) {
  Printer printer(context, out);
  for (const Finding& finding : report.findings) {
    printer.headline(finding.where, nameOf(finding.severity), colorOf(finding.severity),
                     fmt::format("{} [{}]", finding.message, finding.rule));
    printer.excerpt(finding.where);
    for (const Remark& remark : finding.related) {
      if (remark.inLibrary) continue;
      printer.headline(remark.where, "note", colorOf(Severity::Note), remark.message);
      if (remark.where != finding.where) printer.excerpt(remark.where);
    }
    // A warning's message already says what it assumes.
    if (finding.doubt && finding.severity == Severity::Note)
      printer.footnote("doubt", fmt::format("{} [{}]", finding.doubt->message, finding.doubt->name));
    if (!finding.help.empty()) printer.footnote("help", finding.help);
    if (!finding.fixes.empty()) {
      const Fix& best = finding.fixes.front();
      printer.footnote(best.safe ? "fix" : "fix (review it)",
                       best.description.empty() ? "edit as shown" : best.description);
      for (const Hunk& hunk : previewFix(best, context.sources)) printer.hunk(hunk, finding.where.file);
    }
    out << '\n';
  }
}

}  // namespace smemlint::report
