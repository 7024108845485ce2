#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include "markup.h"

namespace smemlint::report::html {
namespace {

using Step = HazardDiagram::Step;

constexpr std::array kStepClasses{"access", "barrier", "signal", "branch", "stuck", "exit", "omission"};
constexpr std::array kCellClasses{"idle", "touched", "clash", "clash witness"};

/// True for a barrier or branch of several threads, which is drawn across all rows of the timeline.
bool joinsLanes(const Step& step) {
  return step.lanes.size() > 1 && (step.kind == Step::Kind::Barrier || step.kind == Step::Kind::Branch);
}

void addStep(HtmlWriter& page, const Step& step, std::size_t rows, const Location& finding) {
  page.add(R"(<td class="{}{}" rowspan="{}"><div><b>{}</b>)",
           kStepClasses.at(static_cast<std::size_t>(step.kind)), step.culprit ? " culprit" : "", rows,
           step.text);
  if (step.where.valid() && step.where.file == finding.file)
    page.add("<small>line {}</small>", step.where.line);
  else if (step.where.valid())
    page.add("<small>{}:{}</small>", llvm::sys::path::filename(step.where.file), step.where.line);
  if (!step.when.empty()) page.add("<small>{}</small>", step.when);
  page.add("</div>");
}

void addTimeLine(HtmlWriter& page, const HazardDiagram& picture, const Location& finding) {
  const auto& steps = picture.steps;
  const auto isCulprit = std::mem_fn(&Step::culprit);
  const std::size_t before = llvm::find_if(steps, isCulprit) - steps.begin();
  const std::size_t end = steps.rend() - llvm::find_if(llvm::reverse(steps), isCulprit);
  page.add(
      R"(<div class="scroll" tabindex="0"><table class="time"><caption>Threads against time &rarr;</caption>)");
  page.add(R"(<tr><td colspan="{}"><th class="fault" colspan="{}">{})", before + 1, end - before,
           picture.fault);
  for (const auto [number, lane] : llvm::enumerate(picture.lanes)) {
    page.add(R"(<tr class="lane"><th scope="row">{}<small>{}</small>)", lane.name, lane.detail);
    bool over = false;
    for (const Step& step : steps) {
      const bool takesPart = llvm::is_contained(step.lanes, number);
      if (step.kind == Step::Kind::Omission)
        page.add(R"(<td class="omission"><div>&hellip;</div>)");
      else if (!takesPart)
        page.add(over ? R"(<td class="over">)" : "<td>");
      else if (!joinsLanes(step) || number == 0)
        addStep(page, step, joinsLanes(step) ? picture.lanes.size() : 1, finding);
      over |= takesPart && (step.kind == Step::Kind::Stuck || step.kind == Step::Kind::Exit);
    }
  }
  page.add("</table></div>\n");
}

void addCells(HtmlWriter& page, const HazardDiagram& picture) {
  page.add(R"(<div class="scroll" tabindex="0"><table class="cells"><caption>{}</caption>)",
           picture.rowsCaption);
  for (const HazardDiagram::Row& row : picture.rows) {
    page.add(R"(<tr><th scope="row">{})", row.title);
    for (const HazardDiagram::Cell& cell : row.cells) {
      page.add(R"(<td class="{}{}" colspan="{}"><small>{}</small>{})",
               kCellClasses.at(static_cast<std::size_t>(cell.state)), cell.outside ? " outside" : "",
               cell.span, cell.index, cell.threads.empty() ? "" : "t" + cell.threads);
    }
  }
  page.add(
      R"(</table></div><p class="legend">t5 is thread 5. <span class="clash">Marked</span> cells are at fault)");
  const auto isOutside = std::mem_fn(&HazardDiagram::Cell::outside);
  page.add(llvm::any_of(picture.rows.front().cells, isOutside) ? "; dashed ones lie outside the array.</p>\n"
                                                               : ".</p>\n");
}

/// Draws the wait-for graph: threads left, barriers right.
void addWaits(HtmlWriter& page, const std::vector<HazardDiagram::Wait>& waits) {
  constexpr int kWidth = 270;
  constexpr int kHeight = 56;
  constexpr int kRight = 480;
  constexpr int kPitch = 96;
  const auto top = [](std::size_t row) { return 4 + (kPitch * static_cast<int>(row)); };
  const auto box = [&](const char* kind, int x, std::size_t row, const std::string& title,
                       const std::string& detail) {
    page.add(
        R"(<foreignObject x="{}" y="{}" width="{}" height="{}"><div class="node {}"><b>{}</b><small>{}</small></div></foreignObject>)",
        x, top(row), kWidth, kHeight, kind, title, detail);
  };
  const auto arrow = [&](const char* kind, int fromX, int fromY, int toX, int toY) {
    page.add(R"svg(<path class="{}" d="M{} {}L{} {}" marker-end="url(#head)"/>)svg", kind, fromX, fromY, toX,
             toY);
  };
  page.add(
      R"(<div class="scroll" tabindex="0"><p class="caption">Who waits for whom</p><svg class="waits" width="{}" height="{}">)",
      kRight + kWidth, top(waits.size() - 1) + kHeight + 16);
  for (const auto [row, wait] : llvm::enumerate(waits)) {
    box(wait.barrier.empty() ? "exit" : "stuck", 0, row, wait.who, wait.place);
    if (wait.barrier.empty()) continue;
    box(wait.lack.empty() ? "" : "short", kRight, row, wait.barrier, wait.lack);
    arrow("", kWidth, top(row) + 18, kRight - 2, top(row) + 18);
    page.add(R"(<text x="{}" y="{}">waits at</text>)", kRight - 76, top(row) + 12);
    for (const std::uint32_t other : wait.on)
      arrow("needs", kRight, top(row) + 38, kWidth + 2, top(other) + 38);
    if (!wait.on.empty())
      page.add(R"(<text class="needs" x="{}" y="{}">needs</text>)", kRight - 46, top(row) + 66);
  }
  page.add("</svg></div>\n");
}

}  // namespace

void addPicture(HtmlWriter& page, const HazardDiagram& picture, const Location& finding) {
  if (!picture.waits.empty()) addWaits(page, picture.waits);
  if (!picture.steps.empty()) addTimeLine(page, picture, finding);
  if (!picture.rows.empty()) addCells(page, picture);
}

}  // namespace smemlint::report::html
