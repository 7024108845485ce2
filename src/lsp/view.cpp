#include "view.h"

#include <fmt/format.h>
#include <llvm/Support/Path.h>

#include "smemlint/report/names.h"
#include "smemlint/support/text.h"

namespace llvm::json {

// Copies diagnostics and actions unparsed.
static bool fromJSON(const Value& value, std::vector<Value>& items, Path /*where*/) {
  const Array* array = value.getAsArray();
  if (array != nullptr) items.assign(array->begin(), array->end());
  return array != nullptr;
}

}  // namespace llvm::json

namespace smemlint::lsp {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using Level = llvm::lsp::DiagnosticSeverity;

Level levelOf(Severity severity) {
  switch (severity) {
    case Severity::Error: return Level::Error;
    case Severity::Warning: return Level::Warning;
    case Severity::Note: break;
  }
  return Level::Information;
}

std::string readable(std::string_view text) { return validUtf8(report::foldTemplateArguments(text)); }

Object plainDiagnostic(const llvm::lsp::Range& range, Level level, std::string_view message) {
  return Object{{"range", range},
                {"severity", static_cast<int>(level)},
                {"source", "smemlint"},
                {"message", readable(message)}};
}

class DocumentReportBuilder {
 public:
  DocumentReportBuilder(const std::string& file, SourceTexts& sources, const Uris& uris)
      : file_(file), sources_(sources), uris_(uris) {}

  DocumentReport make(const triage::Report& report) {
    for (const Finding& finding : report.findings) addFinding(finding);
    for (const triage::FileError& error : report.errors)
      add({.file = error.file}, Level::Error, "not checked: " + error.message);
    for (const KernelResult& kernel : report.kernels) {
      if (kernel.verdict() == Verdict::Skipped && skipped_.insert(kernel.where).second)
        add(kernel.where, Level::Warning,
            fmt::format("'{}' was not checked: {}", kernel.name, kernel.reason));
    }
    for (const LocatedMessage& header : report.missingHeaders) {
      if (header.where.file == file_)
        add(header.where, Level::Information, fmt::format("going on without '{}'", header.message));
    }
    for (const LocatedMessage& notice : report.notices) {
      if (notice.where.file == file_) add(notice.where, Level::Hint, notice.message);
    }
    view_.hints = hintsFor(file_, report.kernels);
    return std::move(view_);
  }

 private:
  llvm::lsp::Position position(const std::string& file, std::uint32_t line, std::uint32_t column) {
    return {static_cast<int>(line - 1), static_cast<int>(utf16Column(sources_.line(file, line), column) - 1)};
  }

  llvm::lsp::Range range(const Location& where) {
    if (!where.valid()) return {};
    const llvm::lsp::Position start = position(where.file, where.line, where.column);
    if (where.endLine != 0) return {start, position(where.file, where.endLine, where.endColumn)};
    return {start, position(where.file, where.line, sources_.line(where.file, where.line).size() + 1)};
  }

  [[nodiscard]] std::string uri(const std::string& file) const {
    if (const auto open = uris_.find(file); open != uris_.end()) return open->second;
    return llvm::cantFail(llvm::lsp::URIForFile::fromFile(file)).uri().str();
  }

  Object related(const Location& where, std::string_view message) {
    return Object{{"location", Object{{"uri", uri(where.file)}, {"range", range(where)}}},
                  {"message", readable(message)}};
  }

  /// A location in another file is shown at `standIn`, or else at the top.
  Object diagnostic(const Location& where, Level level, const std::string& message,
                    const Location& standIn = {}) {
    if (where.file == file_) return plainDiagnostic(range(where), level, message);
    const std::string line = where.valid() ? fmt::format(":{}", where.line) : "";
    return plainDiagnostic(
        range(standIn), level,
        fmt::format("in {}{}: {}", llvm::sys::path::filename(where.file).str(), line, message));
  }

  void add(const Location& where, Level level, const std::string& message) {
    view_.diagnostics.emplace_back(diagnostic(where, level, message));
  }

  void addFinding(const Finding& finding) {
    Location standIn = finding.kernelWhere.file == file_ ? finding.kernelWhere : Location();
    for (const LocatedMessage& remark : llvm::reverse(finding.related)) {
      if (remark.where.file == file_) standIn = remark.where;
    }
    Object shown = diagnostic(finding.where, levelOf(finding.severity),
                              fmt::format("{}\nhelp: {}", finding.message, finding.help), standIn);
    shown["code"] = finding.rule;
    Array places;
    if (finding.where.file != file_) places.push_back(related(finding.where, "the finding lies here"));
    for (const LocatedMessage& remark : finding.related) {
      if (!remark.inLibrary && remark.where.valid()) places.push_back(related(remark.where, remark.message));
    }
    shown["relatedInformation"] = std::move(places);
    view_.diagnostics.emplace_back(std::move(shown));
    for (const Fix& fix : finding.fixes) view_.actions.emplace_back(action(fix, view_.diagnostics.back()));
  }

  Object action(const Fix& fix, const Value& diagnostic) {
    Object changes;
    for (const Edit& edit : fix.edits) {
      changes.try_emplace(uri(edit.range.file), Array())
          .first->second.getAsArray()
          ->push_back(Object{{"range", range(edit.range)}, {"newText", validUtf8(edit.text)}});
    }
    return Object{{"title", readable(fix.description) + (fix.safe ? "" : " (review it)")},
                  {"kind", "quickfix"},
                  {"isPreferred", fix.safe},
                  {"diagnostics", Array{diagnostic}},
                  {"edit", Object{{"changes", std::move(changes)}}}};
  }

  const std::string& file_;
  SourceTexts& sources_;
  const Uris& uris_;
  std::set<Location> skipped_;
  DocumentReport view_;
};

}  // namespace

DocumentReport viewOf(const std::string& file, const CheckResult& checked, SourceTexts& sources,
                      const Uris& uris) {
  DocumentReport view = DocumentReportBuilder(file, sources, uris).make(checked.report);
  for (const std::string& read : checked.reads) view.reads.push_back(validUtf8(read));
  return view;
}

DocumentReport viewOfFailure(std::string_view cause) {
  DocumentReport view;
  view.diagnostics.emplace_back(plainDiagnostic({}, Level::Error, fmt::format("not checked: {}", cause)));
  return view;
}

// Outside the anonymous namespace, for argument-dependent lookup.
static Value toJSON(const DocumentReport::Hint& hint) {
  return Object{{"name", validUtf8(hint.name)}, {"line", hint.line}, {"markdown", validUtf8(hint.markdown)}};
}

static bool fromJSON(const Value& value, DocumentReport::Hint& hint, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  return object && object.map("name", hint.name) && object.map("line", hint.line) &&
         object.map("markdown", hint.markdown);
}

Value toJSON(const DocumentReport& view) {
  return Object{{"diagnostics", view.diagnostics},
                {"actions", view.actions},
                {"hints", view.hints},
                {"reads", view.reads}};
}

bool fromJSON(const Value& value, DocumentReport& view, llvm::json::Path where) {
  llvm::json::ObjectMapper object(value, where);
  return object && object.map("diagnostics", view.diagnostics) && object.map("actions", view.actions) &&
         object.map("hints", view.hints) && object.map("reads", view.reads);
}

}  // namespace smemlint::lsp
