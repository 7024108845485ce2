#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "make_variables.h"
#include "smemlint/project/compiler_flags.h"
#include "smemlint/support/files.h"
#include "smemlint/support/platforms.h"
#include "smemlint/support/sources.h"

namespace smemlint::project {
namespace {

using llvm::StringRef;

using make::splitOutside;

/// A limit on the included files and `$(eval ...)` texts of one Makefile, since both can recurse.
constexpr unsigned kMaxTexts = 256;

class MakefileReader {
 public:
  MakefileReader(const std::string& file, const TextReader& read)
      : file_(file), folder_(llvm::sys::path::parent_path(file)), read_(read) {
    variables_.values["CURDIR"] = variables_.values["PWD"] = folder_;
  }

  std::vector<BuildTarget> targets() {
    readFile(file_);
    std::vector<BuildTarget> all{{.arguments = usualFlags(), .buildFile = file_}};
    for (const Rule& rule : rules_) {
      addCompilations(rule, all);
      // A goal with variables of its own gets the recipe of a pattern rule that fits it.
      for (const std::string& goal : llvm::make_first_range(ownAssignments_)) {
        const std::optional<StringRef> stem = make::stemOf(goal, rule.goal);
        if (stem && goal != rule.goal)
          addCompilations({goal, make::withStem(rule.prerequisites, *stem), rule.recipe}, all);
      }
    }
    return all;
  }

 private:
  struct Rule {
    std::string goal;
    std::string prerequisites;
    std::shared_ptr<Words> recipe;
  };

  struct Conditional {
    bool isTaken = false;
    bool isDecided = false;  ///< This branch or an earlier one is taken, or may be.
  };

  std::string expand(StringRef text) { return variables_.expand(text); }

  void readFile(const std::string& file) {
    variables_.values["MAKEFILE_LIST"] += ' ' + file;
    readText(read_(file));
  }

  void readText(StringRef text) {
    if (++texts_ > kMaxTexts) return;
    std::string line;
    std::string* definition = nullptr;
    for (const std::string& piece : splitLines(text)) {
      line += piece;
      if (line.ends_with('\\')) {
        line.back() = ' ';
        continue;
      }
      const auto [keyword, rest] = llvm::getToken(line);
      if (keyword == "define" || keyword == "endef")
        definition =
            keyword == "define" ? &(variables_.values[llvm::getToken(rest).first.str()] = "") : nullptr;
      else if (definition != nullptr)
        *definition += line + '\n';
      else
        readLine(line);
      line.clear();
      if (!variables_.toEvaluate.empty()) readText(std::exchange(variables_.toEvaluate, {}));
    }
  }

  void readLine(StringRef line) {
    const bool isTaken = llvm::all_of(conditionals_, std::mem_fn(&Conditional::isTaken));
    if (line.starts_with("\t") && recipe_) {
      if (isTaken) recipe_->push_back(line.str());
      return;
    }
    line = line.split('#').first.trim();
    if (line.empty() || readConditional(line) || !isTaken) return;
    recipe_.reset();
    const StringRef head = splitOutside(line, ":=").first;
    const StringRef rest = line.substr(head.size()).ltrim(':');
    if (const auto [keyword, names] = llvm::getToken(line); keyword.ltrim("-s") == "include") {
      for (const std::string& name : splitCommand(expand(names))) readFile(absolutePath(name, folder_));
    } else if (head == line) {
      expand(line);
    } else if (rest.starts_with("=")) {
      variables_.assign(line);
    } else {
      readRule(splitCommand(expand(head)), rest);
    }
  }

  void readRule(const Words& goals, StringRef rest) {
    const auto [prerequisites, recipe] = splitOutside(rest, ";");
    if (splitOutside(prerequisites, "=").first != prerequisites) {
      for (const std::string& goal : goals) ownAssignments_[goal].push_back(prerequisites.str());
      return;
    }
    recipe_ = std::make_shared<Words>(1, recipe.str());
    // In `a.o b.o: %.o: %.cu`, the patterns hold only for those goals.
    const auto [pattern, patterns] = splitOutside(prerequisites, ":");
    for (const std::string& goal : goals) {
      // An old-style rule names only two suffixes.
      if (goal.starts_with(".cu."))
        rules_.push_back({'%' + goal.substr(std::strlen(".cu")), "%.cu", recipe_});
      const std::string stem = make::stemOf(goal, StringRef(expand(pattern)).trim()).value_or("").str();
      rules_.push_back(
          {goal, patterns.empty() ? expand(prerequisites) : make::withStem(expand(patterns), stem), recipe_});
    }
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

  /// The variables that hold nvcc's flags by convention, for sources that no recipe names.
  Words usualFlags() {
    const llvm::Regex isUsual("^(NVCC|CUDA|CU|NV)_?C?(FLAGS|OPTIONS|OPTS)$", llvm::Regex::IgnoreCase);
    std::string flags;
    for (const auto& [name, value] : variables_.values) flags += isUsual.match(name) ? ' ' + value : "";
    return splitCommand(expand(flags));
  }

  /// Adds a target for each line of the recipe that compiles CUDA.
  void addCompilations(const Rule& rule, std::vector<BuildTarget>& all) {
    std::optional<make::Variables> own;
    if (const auto assignments = ownAssignments_.find(rule.goal); assignments != ownAssignments_.end()) {
      own = variables_;
      for (const std::string& assignment : assignments->second) own->assign(assignment);
    }
    for (const std::string& line : *rule.recipe) {
      const std::string command = (own ? *own : variables_).expand(line);
      if (!StringRef(line + command).contains_insensitive("nvcc") &&
          !StringRef(command).contains("cuda-gpu-arch"))
        continue;
      BuildTarget target{.arguments = splitCommand(command), .buildFile = file_};
      for (const std::string& input : splitCommand(rule.prerequisites + ' ' + command)) {
        if (input.ends_with(".cu") || input.ends_with(".cuh"))
          target.sources.push_back(sourceNamed(make::withStem(input, "*")));
      }
      if (!target.sources.empty()) all.push_back(std::move(target));
    }
  }

  /// With a search path, only the ending of a source's path is known.
  [[nodiscard]] std::string sourceNamed(const std::string& name) const {
    const bool isSearched =
        name.starts_with(kUnknown) || (variables_.values.contains("VPATH") && !name.starts_with('.'));
    return isSearched ? name : canonicalPath(absolutePath(name, folder_));
  }

  const std::string& file_;
  const std::string folder_;
  const TextReader& read_;
  make::Variables variables_;
  std::map<std::string, Words> ownAssignments_;  ///< The lines `goal: NAME = value`, by goal.
  std::vector<Conditional> conditionals_;
  std::vector<Rule> rules_;
  std::shared_ptr<Words> recipe_;  ///< Of the rule that the last line belongs to.
  unsigned texts_ = 0;
};

}  // namespace

std::vector<BuildTarget> readMakefile(const std::string& file, const TextReader& read) {
  return MakefileReader(file, read).targets();
}

}  // namespace smemlint::project
