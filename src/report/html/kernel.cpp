#include <llvm/ADT/StringExtras.h>

#include "markup.h"
#include "smemlint/report/names.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report::html {
namespace {

std::string aliasesOf(const SharedRegion& region, const std::vector<SharedRegion>& all) {
  std::vector<std::string> names;
  for (const SharedRegion& other : all) {
    if (&other != &region && other.offset < region.offset + region.bytes &&
        region.offset < other.offset + other.bytes)
      names.push_back(other.name);
  }
  return llvm::join(names, ", ");
}

/// Draws one bar per shared memory region, on one scale, so that overlaps line up.
void addMap(HtmlWriter& page, std::string_view title, std::uint64_t given,
            const std::vector<SharedRegion>& regions) {
  std::uint64_t whole = std::max<std::uint64_t>(given, 1);
  for (const SharedRegion& region : regions) whole = std::max(whole, region.offset + region.bytes);
  const auto percent = [&](std::uint64_t bytes) {
    return 100.0 * static_cast<double>(bytes) / static_cast<double>(whole);
  };
  page.add(R"(<table class="map"><caption>{}: {} bytes</caption>)", title, given);
  for (const SharedRegion& region : regions) {
    const std::string aliases = aliasesOf(region, regions);
    const bool overruns = region.offset + region.bytes > given;
    page.add(R"(<tr><th scope="row">{}<small>{} bytes at {}</small>)", region.name, region.bytes,
             region.offset);
    page.add(R"(<td class="track"><div class="{}" style="margin-left:{:.2f}%;width:{:.2f}%"></div><td>)",
             aliases.empty() && !overruns ? "" : "clash", percent(region.offset), percent(region.bytes));
    if (!aliases.empty()) page.add(R"(<span class="tag warning">shares bytes with {}</span> )", aliases);
    if (overruns) page.add(R"(<span class="tag error">past the end</span> )");
    if (region.conflictDegree > 1)
      page.add(R"(<span class="tag note">{}-way bank conflict</span>)", region.conflictDegree);
  }
  page.add("</table>\n");
}

}  // namespace

void addKernel(HtmlWriter& page, const KernelResult& kernel, const ReportContext& context, bool open) {
  const std::string_view verdict = nameOf(kernel.verdict());
  page.add(R"(<details class="kernel" data-file="{}"{}>)", displayPath(kernel.where.file, context.directory),
           open ? " open" : "");
  page.add(R"(<summary><span class="tag {}">{}</span> <b>{}</b> <code>{}</code>)", verdict, verdict,
           foldTemplateArguments(kernel.name), placeName(kernel.where, context));
  std::vector<LocatedMessage> unreached;
  for (const Location& where : kernel.unreached()) unreached.push_back({where});
  if (!unreached.empty())
    page.add(R"( <span class="tag warning">{} not reached</span>)", counted(unreached.size(), "line"));
  page.add("</summary><p>{}</p>", foldTemplateArguments(kernel.reason));
  if (!unreached.empty()) page.add(R"(<p class="caption">No run has reached the marked code</p>)");
  addExcerpts(page, unreached, context);
  if (!kernel.assumptions().empty()) {
    page.add(R"(<p class="caption">Assumptions</p><ul>)");
    for (const LocatedMessage& assumption : kernel.assumptions()) {
      page.add("<li>{}", foldTemplateArguments(assumption.message));
      if (assumption.where.valid()) page.add(" <code>{}</code>", placeName(assumption.where, context));
    }
    page.add("</ul>");
  }
  if (const auto& usage = kernel.usage) {
    if (!usage->variables.empty())
      addMap(page, "Static shared memory", kernel.staticSharedBytes, usage->variables);
    if (usage->dynamic) addMap(page, "Dynamic shared memory", usage->dynamic->bytes, usage->dynamic->parts);
  }
  page.add("</details>\n");
}

}  // namespace smemlint::report::html
