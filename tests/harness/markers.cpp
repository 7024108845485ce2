#include "harness/markers.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

#include "smemlint/project/compiler_flags.h"
#include "smemlint/support/sources.h"

namespace smemlint::test {
namespace {

using llvm::StringRef;

bool names(StringRef marker, const std::string& rule) {
  return llvm::is_contained(llvm::split(marker, '|'), rule);
}

}  // namespace

MarkedProgram::MarkedProgram(std::string_view text) {
  std::int64_t number = 0;
  for (const std::string& line : splitLines(text)) {
    ++number;
    const std::size_t start = std::min(line.find("// expect"), line.find("// args:"));
    const auto [kind, rest] = StringRef(line).substr(start).split(':');
    const bool isMarker = kind == "// args" || kind == "// expect" || kind.starts_with("// expect-");
    source_ += (isMarker ? StringRef(line).substr(0, start).rtrim().str() : line) + '\n';

    const std::string rules = llvm::getToken(rest).first.str();
    if (kind == "// expect") {
      alarms_[rules].insert(number);
    } else if (kind == "// expect-note") {
      notes_[rules].insert(number);
    } else if (kind == "// expect-skipped") {
      skipReasons_.push_back(rest.trim().str());
    } else if (kind == "// args") {
      llvm::append_range(arguments_, project::splitCommand(rest));
    } else if (isMarker) {
      throw std::runtime_error(fmt::format("line {}: unknown marker '{}'", number, kind.str()));
    }
  }
}

Strings MarkedProgram::mismatches(const Json& report, const std::string& file) const {
  Strings problems = findingMismatches(report, file);
  llvm::append_range(problems, kernelMismatches(report));
  return problems;
}

Strings MarkedProgram::findingMismatches(const Json& report, const std::string& file) const {
  Strings problems;
  LinesByMarker unmetAlarms = alarms_;
  LinesByMarker unmetNotes = notes_;
  for (const Json& finding : report["findings"].items()) {
    const std::string rule = finding["rule"].text();
    const std::int64_t line = finding["file"].text() == file ? finding["line"].number() : 0;
    const auto hasRule = [&](const auto& marker) { return names(marker.first, rule); };
    const auto hasLine = [&](const auto& marker) { return marker.second.contains(line); };
    const bool isNote = finding["severity"].text() == "note";
    const auto fits = [&](const auto& marker) { return hasRule(marker) && hasLine(marker); };
    // Markers that name the same rule stand for one bug.
    if (llvm::any_of(isNote ? notes_ : alarms_, fits))
      std::erase_if(isNote ? unmetNotes : unmetAlarms, hasRule);

    const std::string what = fmt::format("{} at line {}", rule, finding["line"].number());
    if (!isNote && (llvm::none_of(alarms_, hasRule) || llvm::none_of(alarms_, hasLine))) {
      problems.push_back(fmt::format("unexpected {}: {}", what, finding["message"].text()));
    }
    if (finding["help"].text().empty()) problems.push_back("no help for " + what);
  }
  for (const auto& [marker, lines] : unmetAlarms) problems.push_back("no alarm for " + marker);
  for (const auto& [marker, lines] : unmetNotes) problems.push_back("no note for " + marker);
  return problems;
}

Strings MarkedProgram::kernelMismatches(const Json& report) const {
  Strings problems;
  Strings unmetReasons = skipReasons_;
  for (const Json& kernel : report["kernels"].items()) {
    if (kernel["verdict"].text() != "skipped") continue;
    const std::string reason = kernel["reason"].text();
    std::erase_if(unmetReasons, [&](const std::string& text) { return StringRef(reason).contains(text); });
    if (skipReasons_.empty())
      problems.push_back(fmt::format("skipped {}: {}", kernel["name"].text(), reason));
  }
  for (const std::string& text : unmetReasons) problems.push_back("no kernel skipped for: " + text);
  // This also catches a crash, which leaves no kernels and so no false alarm either.
  if (report["kernels"].items().empty()) problems.emplace_back("no kernel was found");
  return problems;
}

}  // namespace smemlint::test
