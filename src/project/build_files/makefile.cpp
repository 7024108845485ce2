#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "smemlint/project/compiler_flags.h"
#include "smemlint/support/files.h"
#include "smemlint/support/platforms.h"
#include "smemlint/support/sources.h"
#include "target.h"

namespace smemlint::project {
namespace {

using llvm::StringRef;

/// Limits on nested includes and on the references in one line, since both can recurse.
constexpr unsigned kMaxIncludes = 64;
constexpr unsigned kMaxReferences = 1000;
constexpr std::size_t kMaxValueSize = 1 << 16;

/// The offset of the first of `signs` outside any reference such as `$(A:b=c)`.
std::size_t findOutside(StringRef text, StringRef signs) {
  int depth = 0;
  for (const auto [at, c] : llvm::enumerate(text)) {
    if (depth == 0 && signs.contains(c)) return at;
    depth += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
  }
  return StringRef::npos;
}

std::pair<StringRef, StringRef> splitOutside(StringRef text, StringRef signs) {
  const std::size_t at = std::min(findOutside(text, signs), text.size());
  return {text.take_front(at), text.substr(at + 1)};
}

class MakefileReader {
 public:
  MakefileReader(const std::string& file, const TextReader& read)
      : file_(file), folder_(llvm::sys::path::parent_path(file)), read_(read) {}

  std::vector<BuildTarget> targets() {
    readFile(file_);
    std::vector<BuildTarget> all{{.arguments = usualFlags(), .buildFile = file_}};
    for (const Rule& rule : rules_) {
      for (const std::string& line : rule.recipe) {
        if (std::optional<BuildTarget> target = compilation(rule, line)) all.push_back(std::move(*target));
      }
    }
    return all;
  }

 private:
  struct Rule {
    std::string goals;
    std::string prerequisites;
    Words recipe;
  };

  struct Conditional {
    bool isTaken = false;
    bool isDecided = false;  ///< This branch or an earlier one is taken, or may be.
  };

  void readFile(const std::string& file) {
    if (++includes_ > kMaxIncludes) return;
    std::string line;
    bool inDefinition = false;
    for (const std::string& piece : splitLines(read_(file))) {
      line += piece;
      if (line.ends_with('\\')) {
        line.back() = ' ';
        continue;
      }
      const StringRef keyword = llvm::getToken(line).first;
      inDefinition = keyword == "define" || (inDefinition && keyword != "endef");
      if (!inDefinition) readLine(line);
      line.clear();
    }
  }

  void readLine(StringRef line) {
    const bool isTaken = llvm::all_of(conditionals_, std::mem_fn(&Conditional::isTaken));
    if (line.starts_with("\t") && inRule_) {
      if (isTaken) rules_.back().recipe.push_back(line.str());
      return;
    }
    line = line.split('#').first.trim();
    if (line.empty() || readConditional(line) || !isTaken) return;
    inRule_ = false;
    if (const auto [keyword, names] = llvm::getToken(line); keyword.ltrim("-s") == "include") {
      for (const std::string& name : splitCommand(expand(names))) readFile(absolutePath(name, folder_));
      return;
    }
    const std::size_t sign = findOutside(line, ":=");
    if (sign == StringRef::npos) return;
    if (line.substr(sign).ltrim(':').starts_with("=")) return assign(line);
    const std::string goals = expand(line.take_front(sign));
    const auto [prerequisites, recipe] = splitOutside(line.substr(sign).ltrim(':'), ";");
    if (findOutside(prerequisites, "=") != StringRef::npos) {
      for (const std::string& goal : splitCommand(goals))
        ownAssignments_[goal].push_back(prerequisites.str());
      return;
    }
    rules_.push_back({goals, prerequisites.str(), {recipe.str()}});
    inRule_ = true;
  }

  bool readConditional(StringRef line) {
    auto [keyword, rest] = llvm::getToken(line, " \t(");
    if (keyword == "endif" && !conditionals_.empty()) return conditionals_.pop_back(), true;
    if (keyword == "else" && !conditionals_.empty())
      std::tie(keyword, rest) = llvm::getToken(rest, " \t(");
    else if (llvm::is_contained({"ifeq", "ifneq", "ifdef", "ifndef", "if"}, keyword))
      conditionals_.emplace_back();
    else
      return false;
    Conditional& current = conditionals_.back();
    const std::optional<bool> truth = keyword.empty() ? true : test(keyword, rest.trim());
    current.isTaken = !current.isDecided && truth == true;
    current.isDecided |= truth.value_or(true);
    return true;
  }

  /// Nothing if the condition rests on a command's output.
  std::optional<bool> test(StringRef keyword, StringRef operands) {
    const bool isNegated = keyword.starts_with("ifn");
    // A plain `if` is Automake's.
    if (!keyword.ends_with("eq"))
      return isNegated != (turnsCudaOn(operands) || !expand("$(" + operands.str() + ")").empty());
    const bool hasParentheses = operands.consume_front("(") && operands.consume_back(")");
    const auto [first, second] = splitOutside(operands, hasParentheses ? "," : " ");
    const std::string left = StringRef(expand(first)).trim(" \t\"'").str();
    const std::string right = StringRef(expand(second)).trim(" \t\"'").str();
    if (turnsCudaOn(first.trim(" \"'$(){}")) &&
        llvm::is_contained({"1", "yes", "on", "true"}, StringRef(right).lower()))
      return !isNegated;
    if ((left + right).find(kUnknown) != std::string::npos) return std::nullopt;
    return isNegated != (left == right);
  }

  void assign(StringRef line) {
    auto [left, text] = splitOutside(line, "=");
    const StringRef words = left.rtrim(":+?! \t");
    const std::string name = expand(words.substr(words.find_last_of(" \t") + 1));
    const std::string value = left.ends_with(":")   ? expand(text.trim())
                              : left.ends_with("!") ? std::string{kUnknown}
                                                    : text.trim().str();
    if (left.ends_with("?"))
      variables_.try_emplace(name, value);
    else if (left.ends_with("+"))
      variables_[name] += ' ' + value;
    else
      variables_[name] = value;
  }

  std::string expand(StringRef text) {
    references_ = 0;
    return expandWithin(text);
  }

  std::string expandWithin(StringRef text) {
    std::string result;
    while (text.contains('$')) {
      if (++references_ > kMaxReferences || result.size() > kMaxValueSize) return {kUnknown};
      result += text.split('$').first;
      text = text.split('$').second;
      StringRef reference = text.take_front();
      text = text.substr(1);
      if (reference == "(" || reference == "{") std::tie(reference, text) = splitOutside(text, ")}");
      result += valueOf(reference);
    }
    return result + text.str();
  }

  std::string valueOf(StringRef reference) {
    const auto [function, operands] = splitOutside(reference, " ");
    if (operands.empty()) {
      const std::string name = expandWithin(splitOutside(function, ":").first);
      const auto found = variables_.find(name);
      // The environment or `configure` may name the compiler.
      return found != variables_.end() ? expandWithin(std::string(found->second))
             : name == "NVCC"          ? "nvcc"
                                       : "";
    }
    if (llvm::is_contained({"wildcard", "strip", "sort", "abspath", "realpath"}, function))
      return expandWithin(operands);
    const auto [first, rest] = splitOutside(operands, ",");
    llvm::SmallVector<StringRef> items;
    Words results;
    if (function == "addprefix") {
      const std::string list = expandWithin(rest);
      llvm::SplitString(list, items);
      for (const StringRef item : items) results.push_back(expandWithin(first.trim()) + item.str());
    } else if (function == "foreach") {
      const auto [listed, body] = splitOutside(rest, ",");
      const std::string list = expandWithin(listed);
      llvm::SplitString(list, items);
      for (const StringRef item : items) {
        variables_[first.trim().str()] = item;
        results.push_back(expandWithin(body));
      }
    } else {
      return {kUnknown};
    }
    return llvm::join(results, " ");
  }

  /// The variables that hold nvcc's flags by convention, for sources that no recipe names.
  Words usualFlags() {
    const llvm::Regex isUsual("^(NVCC|CUDA|CU|NV)_?C?(FLAGS|OPTIONS|OPTS)$", llvm::Regex::IgnoreCase);
    std::string flags;
    for (const auto& [name, value] : variables_) flags += isUsual.match(name) ? ' ' + value : "";
    return splitCommand(expand(flags));
  }

  /// The target for a line of a recipe, if that line compiles CUDA.
  std::optional<BuildTarget> compilation(const Rule& rule, const std::string& line) {
    const auto shared = variables_;
    for (const std::string& goal : splitCommand(rule.goals)) {
      for (const std::string& assignment : ownAssignments_[goal]) assign(assignment);
    }
    BuildTarget target{.arguments = splitCommand(expand(line)), .buildFile = file_};
    Words inputs = splitCommand(expand(rule.prerequisites));
    variables_ = shared;
    const std::string lower = StringRef(line + llvm::join(target.arguments, " ")).lower();
    if (lower.find("nvcc") == std::string::npos && lower.find("cuda-gpu-arch") == std::string::npos)
      return std::nullopt;
    llvm::append_range(inputs, target.arguments);
    for (std::string& input : inputs) {
      std::ranges::replace(input, '%', '*');
      if (input.ends_with(".cu") || input.ends_with(".cuh"))
        target.sources.push_back(input.starts_with(kUnknown) ? input
                                                             : canonicalPath(absolutePath(input, folder_)));
    }
    return target.sources.empty() ? std::nullopt : std::optional(target);
  }

  const std::string& file_;
  const std::string folder_;
  const TextReader& read_;
  std::map<std::string, std::string> variables_{{"CURDIR", folder_}};
  std::map<std::string, Words> ownAssignments_;  ///< The lines `goal: NAME = value`, by goal.
  std::vector<Conditional> conditionals_;
  std::vector<Rule> rules_;
  bool inRule_ = false;
  unsigned includes_ = 0;
  unsigned references_ = 0;
};

}  // namespace

std::vector<BuildTarget> readMakefile(const std::string& file, const TextReader& read) {
  return MakefileReader(file, read).targets();
}

}  // namespace smemlint::project
