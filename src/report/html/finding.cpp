#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "markup.h"
#include "smemlint/report/fix_preview.h"
#include "smemlint/report/names.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report::html {
namespace {

constexpr std::uint32_t kLinesAround = 2;

void addLine(HtmlWriter& page, std::uint32_t number, std::string_view text, const Location* marked) {
  page.add(R"(<span class="line"><i>{}</i>)", number);
  if (marked == nullptr) return page.add("{}</span>", withoutByteOrderMark(text));
  const std::size_t begin = std::min<std::size_t>(std::max(marked->column, 1U) - 1, text.size());
  const std::size_t end =
      marked->endLine > number
          ? text.size()
          : std::clamp<std::size_t>(std::max(marked->endColumn, 1U) - 1, begin, text.size());
  page.add("{}<mark>{}</mark>{}</span>", withoutByteOrderMark(text.substr(0, begin)),
           text.substr(begin, end - begin), text.substr(end));
}

/// Shows the source around each remark in one file.
void addExcerpt(HtmlWriter& page, const std::string& file, const std::vector<LocatedMessage>& remarks,
                const ReportContext& context) {
  const std::vector<std::string>& lines = context.sources.lines(file);
  std::map<std::uint32_t, std::vector<const LocatedMessage*>> shown;
  for (const LocatedMessage& remark : remarks) {
    const std::uint32_t line = remark.where.line;
    shown[line].push_back(&remark);
    for (std::uint32_t near = line - std::min(line - 1, kLinesAround);
         near <= line + kLinesAround && near <= lines.size(); ++near)
      shown.try_emplace(near);
  }
  page.add(R"(<p class="caption">{}</p><pre class="scroll" tabindex="0">)",
           displayPath(file, context.directory));
  for (std::uint32_t next = shown.begin()->first; const auto& [number, said] : shown) {
    if (std::exchange(next, number + 1) != number) page.add(R"(<span class="line"><i>&hellip;</i></span>)");
    addLine(page, number, context.sources.line(file, number), said.empty() ? nullptr : &said.front()->where);
    for (const LocatedMessage* remark : said) {
      if (!remark->message.empty())
        page.add(R"(<span class="remark">{}</span>)", foldTemplateArguments(remark->message));
    }
  }
  page.add("</pre>\n");
}

void addSource(HtmlWriter& page, const Finding& finding, const ReportContext& context) {
  const bool isTold = !finding.flow.empty() && finding.flow.back().where == finding.where;
  std::vector<LocatedMessage> remarks{isTold ? finding.flow.back() : LocatedMessage{finding.where}};
  llvm::copy_if(finding.related, std::back_inserter(remarks), std::not_fn(&LocatedMessage::inLibrary));
  addExcerpts(page, remarks, context);
  if (llvm::none_of(finding.related, std::mem_fn(&LocatedMessage::inLibrary))) return;
  page.add("<details><summary>Within libraries</summary><ul>");
  for (const LocatedMessage& remark :
       llvm::make_filter_range(finding.related, std::mem_fn(&LocatedMessage::inLibrary)))
    page.add("<li><code>{}</code> {}", placeName(remark.where, context),
             foldTemplateArguments(remark.message));
  page.add("</ul></details>\n");
}

void addFix(HtmlWriter& page, const Fix& fix, const ReportContext& context) {
  page.add("<p><b>{}:</b> {}</p>", fix.safe ? "Fix" : "Fix (review it)", fix.description);
  for (const Hunk& hunk : previewFix(fix, context.sources)) {
    page.add(R"(<p class="caption">{}</p><pre class="scroll" tabindex="0">)",
             placeName({hunk.file, hunk.line}, context));
    for (const std::string& line : hunk.removed) page.add(R"(<del class="line"><i>-</i>{}</del>)", line);
    for (const std::string& line : hunk.added) page.add(R"(<ins class="line"><i>+</i>{}</ins>)", line);
    page.add("</pre>\n");
  }
}

}  // namespace

void addExcerpts(HtmlWriter& page, const std::vector<LocatedMessage>& remarks, const ReportContext& context) {
  llvm::MapVector<llvm::StringRef, std::vector<LocatedMessage>> byFile;
  for (const LocatedMessage& remark : remarks) {
    if (remark.where.valid()) byFile[remark.where.file].push_back(remark);
  }
  for (const auto& [file, own] : byFile) addExcerpt(page, file.str(), own, context);
}

void addFinding(HtmlWriter& page, const Finding& finding, const ReportContext& context, std::size_t number,
                bool open) {
  const std::string_view severity = nameOf(finding.severity);
  page.add(R"(<details class="finding" data-rule="{}" data-file="{}" id="finding{}"{}>)", finding.rule,
           displayPath(finding.where.file, context.directory), number, open ? " open" : "");
  page.add(
      R"(<summary><span class="tag {}">{}</span> <code>{}</code> <span class="rule">{}</span><br>{}</summary>)",
      severity, severity, placeName(finding.where, context), finding.rule,
      foldTemplateArguments(finding.message));
  if (finding.picture) addPicture(page, *finding.picture, finding.where);
  addSource(page, finding, context);
  for (const Finding::Doubt& doubt : finding.doubts) page.add("<p><b>Doubt:</b> {}</p>", doubt.message);
  page.add("<p><b>Help:</b> {}</p>", foldTemplateArguments(finding.help));
  if (!finding.fixes.empty()) addFix(page, finding.fixes.front(), context);
  page.add("</details>\n");
}

std::string escaped(std::string_view text) {
  std::string safe;
  llvm::raw_string_ostream out(safe);
  llvm::interleave(
      llvm::split(text, '\t'), out,
      [&](llvm::StringRef part) { llvm::printHTMLEscaped(printable(part), out); }, "\t");
  return safe;
}

std::string placeName(const Location& where, const ReportContext& context) {
  const std::string file = displayPath(where.file, context.directory);
  return where.valid() ? fmt::format("{}:{}", file, where.line) : file;
}

}  // namespace smemlint::report::html
