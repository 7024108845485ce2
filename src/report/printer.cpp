#include "smemlint/report/printer.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>

#include "overview.h"
#include "smemlint/report/names.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report {
namespace {

constexpr std::size_t kTabStop = 4;
constexpr std::size_t kGutterWidth = 5;

std::size_t widthOf(std::string_view shown) {
  return std::max(0, llvm::sys::unicode::columnWidthUTF8(shown));
}

/// Makes source text printable, and expands tabs so that the caret lines up.
std::string render(std::string_view text) {
  text = withoutByteOrderMark(text);
  std::string shown;
  for (std::size_t tab = text.find('\t'); tab != std::string_view::npos; tab = text.find('\t')) {
    shown += printable(text.substr(0, tab));
    shown.append(kTabStop - (widthOf(shown) % kTabStop), ' ');
    text.remove_prefix(tab + 1);
  }
  return shown + printable(text);
}

Color colorOf(Severity severity) {
  switch (severity) {
    case Severity::Note: return Color::CYAN;
    case Severity::Warning: return Color::MAGENTA;
    case Severity::Error: break;
  }
  return Color::RED;
}

/// A note says why it is only a note or, if it is advice, what to do.
std::string noteLine(const Finding& note) {
  const std::string rest =
      !note.doubts.empty() ? fmt::format(" ({}: {})", note.doubts.front().name, note.doubts.front().message)
      : note.help.empty()  ? ""
                           : "; " + llvm::StringRef(note.help).split('\n').first.str();
  return fmt::format("{}{} [{}]", note.message, rest, note.rule);
}

}  // namespace

void Printer::headline(const Location& where, std::string_view label, Severity severity,
                       std::string_view message) {
  std::string place =
      where.file.empty() ? "smemlint" : printable(displayPath(where.file, context_.directory));
  if (where.valid())
    place += fmt::format(":{}:{}", where.line,
                         characterColumn(context_.sources.line(where.file, where.line), where.column));
  styled(place + ": ", Color::SAVEDCOLOR, true);
  styled(fmt::format("{}: ", label), colorOf(severity), true);
  styled(printable(foldTemplateArguments(message)), Color::SAVEDCOLOR, severity != Severity::Note);
  out_ << '\n';
}

void Printer::excerpt(const Location& where) {
  const std::string_view line = context_.sources.line(where.file, where.line);
  if (line.empty()) return;
  const auto widthBefore = [&](std::uint32_t column) {
    return widthOf(render(line.substr(0, std::max(column, 1U) - 1)));
  };
  const std::size_t begin = widthBefore(where.column);
  const std::size_t end = widthBefore(where.endLine > where.line ? line.size() + 1 : where.endColumn);

  sourceLine(where.line, '|', line, Color::SAVEDCOLOR);
  out_.indent(kGutterWidth) << " | ";
  out_.indent(begin);
  styled('^' + std::string(end > begin ? end - begin - 1 : 0, '~'), Color::GREEN, true);
  out_ << '\n';
}

void Printer::footnote(std::string_view label, std::string_view message) {
  out_.indent(kGutterWidth) << " = ";
  styled(fmt::format("{}: ", label), Color::GREEN, true);
  std::size_t indent = 0;
  for (const std::string& line : splitLines(message)) {
    out_.indent(indent) << printable(line) << '\n';
    indent = kGutterWidth + label.size() + std::string_view(" = : ").size();
  }
}

void Printer::hunk(const Hunk& hunk, const std::string& currentFile) {
  if (hunk.file != currentFile)
    out_.indent(kGutterWidth) << " in " << printable(displayPath(hunk.file, context_.directory)) << '\n';
  const std::vector<std::string>& lines = context_.sources.lines(hunk.file);
  // Show context lines around a pure insertion.
  const auto neighbour = [&](std::uint32_t number) {
    if (!hunk.removed.empty() || number == 0 || number > lines.size()) return;
    sourceLine(number, '|', lines[number - 1], Color::SAVEDCOLOR);
  };
  neighbour(hunk.line - 1);
  std::uint32_t number = hunk.line;
  for (const std::string& line : hunk.removed) sourceLine(number++, '-', line, Color::RED);
  for (const std::string& line : hunk.added) sourceLine(0, '+', line, Color::GREEN);
  neighbour(hunk.line);
}

void Printer::styled(std::string_view text, Color color, bool bold) {
  const bool plain = color == Color::SAVEDCOLOR && !bold;
  if (!plain) out_.changeColor(color, bold);
  out_ << text;
  if (!plain) out_.resetColor();
}

void Printer::sourceLine(std::uint32_t number, char marker, std::string_view text, Color color) {
  out_ << fmt::format("{:>{}} ", number == 0 ? "" : std::to_string(number), kGutterWidth);
  styled(fmt::format("{} {}", marker, render(text)), color, false);
  out_ << '\n';
}

void writeText(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  Printer printer(context, out);
  const std::vector<const Finding*> findings = gravestFirst(report);
  for (const Finding& finding : llvm::make_pointee_range(findings)) {
    if (finding.severity == Severity::Note) {
      printer.headline(finding.where, "note", Severity::Note, noteLine(finding));
      continue;
    }
    printer.headline(finding.where, nameOf(finding.severity), finding.severity,
                     fmt::format("{} [{}]", finding.message, finding.rule));
    printer.excerpt(finding.where);
    for (const LocatedMessage& remark : finding.related) {
      if (remark.inLibrary) continue;
      printer.headline(remark.where, "note", Severity::Note, remark.message);
      if (remark.where != finding.where) printer.excerpt(remark.where);
    }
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
