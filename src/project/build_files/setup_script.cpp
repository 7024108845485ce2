#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>

#include "python_tokens.h"
#include "smemlint/project/compiler_flags.h"
#include "smemlint/support/platforms.h"

/// Reads setup.py. The value of an expression is just the list of the literals that flow into it.
namespace smemlint::project {
namespace {

using llvm::StringRef;
using python::Token;
using Tokens = llvm::ArrayRef<Token>;
using Truth = std::optional<bool>;
using Truths = std::map<std::string, Truth>;

/// A longer list is cut, since a script can double one again and again.
constexpr std::size_t kMaxLiterals = 4096;
constexpr unsigned kMaxNesting = 64;

struct Literal {
  std::string text;
  unsigned branch = 0;  ///< The innermost `if` branch around it that may not be taken, or 0.
};
using Literals = std::vector<Literal>;

/// Splits at each `separator` outside brackets.
std::vector<Tokens> split(Tokens tokens, StringRef separator) {
  std::vector<Tokens> parts;
  std::size_t start = 0;
  int depth = 0;
  for (const auto [at, token] : llvm::enumerate(tokens)) {
    depth += python::nesting(token);
    if (depth != 0 || token != separator) continue;
    parts.push_back(tokens.slice(start, at - start));
    start = at + 1;
  }
  parts.push_back(tokens.drop_front(start));
  return parts;
}

/// The tokens between the bracket that `tokens` start with and its partner.
Tokens bracketed(Tokens tokens) {
  int depth = 0;
  return tokens.take_while([&](const Token& token) { return (depth += python::nesting(token)) > 0; })
      .drop_front();
}

/// The value of a condition in a default build for CUDA on Linux, where no variable of the environment is
/// set.
Truth truthOf(Tokens condition, const Truths& known, unsigned depth = 0) {
  if (condition.empty() || depth > kMaxNesting) return std::nullopt;
  for (const bool isOr : {true, false}) {
    const std::vector<Tokens> parts = split(condition, isOr ? "or" : "and");
    if (parts.size() == 1) continue;
    const auto truths =
        llvm::to_vector(llvm::map_range(parts, [&](Tokens part) { return truthOf(part, known, depth + 1); }));
    return llvm::is_contained(truths, isOr)           ? isOr
           : llvm::is_contained(truths, std::nullopt) ? Truth()
                                                      : !isOr;
  }
  if (condition.front() == "(" && bracketed(condition).size() + 2 == condition.size())
    return truthOf(bracketed(condition), known, depth + 1);
  const bool isNegated = llvm::is_contained(condition, "not") || llvm::is_contained(condition, "!=");
  const bool testsAbsence = condition.back() == "None";
  const auto any = [&](auto test) {
    return llvm::any_of(condition, [&](const Token& token) { return test(token.text); });
  };
  if (any(namesOtherPlatform)) return isNegated != testsAbsence;
  if (const auto flag = known.find(condition.back().text);
      flag != known.end() && flag->second && condition.size() == (isNegated ? 2 : 1) && !any(turnsCudaOn))
    return isNegated != *flag->second;
  // `getenv("NAME", "0") == "1"` compares the default.
  const auto parts = split(condition, llvm::is_contained(condition, "!=") ? "!=" : "==");
  const auto isCall = [](const Token& token) { return token == "getenv" || token == "get"; };
  const bool isVersion = any([](StringRef word) { return word.contains_insensitive("version"); });
  if (any([](StringRef word) { return word == "__name__" || word.equals_insensitive("linux"); }) ||
      (any(turnsCudaOn) && !isVersion))
    return isNegated == testsAbsence;
  if (const Tokens call = parts.front().drop_until(isCall); call.size() > 1) {
    const auto arguments = split(bracketed(call.drop_front()), ",");
    const std::string value = arguments.size() == 2 && arguments[1].size() == 1 ? arguments[1][0].text : "";
    if (parts.size() == 2 && parts[1].size() == 1) return isNegated != (value == parts[1][0].text);
    if (parts.size() == 1 && llvm::is_contained({"", "0", "None"}, value)) return isNegated != testsAbsence;
  }
  return std::nullopt;
}

class SetupReader {
 public:
  explicit SetupReader(const std::string& file) : file_(file) {}

  std::vector<BuildTarget> targets(StringRef source) {
    for (const python::Line& line : python::linesOf(source)) readLine(line);
    for (BuildTarget& target : targets_) llvm::append_range(target.arguments, architectures_);
    return std::move(targets_);
  }

 private:
  struct Block {
    std::size_t indent = 0;
    unsigned branch = 0;
    Truth earlierTaken = false;  ///< Whether this branch of an `if`, or one before it, is taken.
    std::string function;        ///< The enclosing `def`.
  };

  struct Branch {
    unsigned parent = 0;
    bool isPossible = true;  ///< False if the default build is known not to take it.
  };

  void readLine(const python::Line& line) {
    Block previous;
    for (; blocks_.size() > 1 && blocks_.back().indent >= line.indent; blocks_.pop_back())
      previous = blocks_.back();
    Tokens tokens = line.tokens;
    const Token& keyword = tokens.front();
    const std::vector<Tokens> parts = split(tokens, ":");
    if (parts.size() > 1 && (keyword == "if" || keyword == "elif" || keyword == "else" || keyword == "def" ||
                             keyword == "except")) {
      open(line.indent, keyword.text, parts.front().drop_front(),
           keyword == "if" || keyword == "except" ? false : previous.earlierTaken);
      tokens = tokens.drop_front(parts.front().size() + 1);
    }
    if (!tokens.empty()) readStatement(tokens);
  }

  void open(std::size_t indent, StringRef keyword, Tokens header, Truth earlierTaken) {
    Block block = blocks_.back();
    block.indent = indent;
    if (keyword == "def") {
      if (!header.empty()) block.function = header.front().text;
    } else {
      const Truth own = keyword == "else" ? true : keyword == "except" ? false : truthOf(header, truths_);
      block.earlierTaken = own == false                          ? earlierTaken
                           : own == true || earlierTaken == true ? Truth(true)
                                                                 : std::nullopt;
      if (own != true || earlierTaken != false) {
        branches_.push_back(
            {block.branch, branches_[block.branch].isPossible && own != false && earlierTaken != true});
        block.branch = branches_.size() - 1;
      }
    }
    blocks_.push_back(std::move(block));
  }

  void readStatement(Tokens tokens) {
    const Block& block = blocks_.back();
    if (tokens.front() == "return") return add(block.function, valueOf(tokens.drop_front()));
    const std::vector<Tokens> sides = split(tokens, llvm::is_contained(tokens, "+=") ? "+=" : "=");
    const Tokens left = sides.front();
    const std::string& name = tokens.front().text;
    const auto namesArchs = [](const Token& token) { return token.text == "TORCH_CUDA_ARCH_LIST"; };
    if (llvm::any_of(left, namesArchs) && branches_[block.branch].isPossible) {
      for (const Token& token : tokens)
        llvm::append_range(architectures_, architectureArguments(token.isString() ? token.text : ""));
    }
    if (sides.size() == 1) {
      // A call such as `flags.append(...)` or `options["nvcc"].extend(...)`.
      const Tokens call = tokens.drop_until([](const Token& token) { return token == "("; });
      const Tokens callee = tokens.drop_back(call.size());
      if (callee.empty() || isForHost(callee)) return;
      const Literals value = valueOf(tokens.drop_front(callee.size() - 1), name);
      if (callee.back() != "remove") return add(name, value);
      std::erase_if(values_[name], [&](const Literal& old) {
        return block.branch == 0 && !value.empty() && old.text == value.front().text;
      });
    } else if (!isForHost(left)) {
      const Literals value = valueOf(sides.back(), name);
      if (left.size() == 1 && branches_[block.branch].isPossible)
        truths_[name] = block.branch == 0 ? truthOf(sides.back(), truths_) : std::nullopt;
      if (left.size() == 1 && tokens[1] == "=")
        std::erase_if(values_[name], [&](const Literal& old) { return encloses(block.branch, old.branch); });
      add(name, value);
    }
  }

  /// True for the `"cxx"` entry of `extra_compile_args`, and for arguments that only the host compiler gets.
  static bool isForHost(Tokens key) {
    return llvm::any_of(key, [](const Token& token) {
      return (token.isString() && token.text == "cxx") || token == "extra_cflags";
    });
  }

  void add(const std::string& name, const Literals& more) {
    Literals& value = values_[name];
    llvm::append_range(value, llvm::ArrayRef(more).take_front(kMaxLiterals - value.size()));
  }

  [[nodiscard]] bool encloses(unsigned outer, unsigned inner) const {
    while (inner > outer) inner = branches_[inner].parent;
    return inner == outer;
  }

  /// `subject` is the variable or keyword that gets the value, which tells what its items mean.
  Literals valueOf(Tokens tokens, StringRef subject = {}, unsigned depth = 0) {
    Literals all;
    if (depth > kMaxNesting) return all;
    for (Tokens item : split(tokens, ",")) {
      StringRef own = subject;
      if (item.size() > 2 && (item[1] == "=" || item[1] == ":")) {
        if (isForHost(item.take_front())) continue;
        own = item.front().text;
        item = item.drop_front(2);
      }
      if (const auto parts = split(item, "if"); parts.size() > 1) {
        const auto choice = split(item.drop_front(parts.front().size() + 1), "else");
        const Truth truth = choice.size() > 1 ? truthOf(choice.front(), truths_) : true;
        if (truth == false) llvm::append_range(all, valueOf(choice.back(), own, depth + 1));
        item = truth == true ? parts.front() : Tokens();
      }
      const std::vector<Tokens> terms = split(item, "+");
      const auto isList = [](Tokens term) {
        return !term.empty() && (term.front() == "[" || llvm::is_contained(term, "split"));
      };
      for (const Tokens term : isText(item) && llvm::none_of(terms, isList) ? std::vector{item} : terms)
        isText(term) ? addText(term, own, all) : addTerm(term, own, depth, all);
    }
    if (all.size() > kMaxLiterals) all.resize(kMaxLiterals);
    return all;
  }

  /// Whether an expression gives one string, as `"-DN=" + n`, `root / "include"` and `os.getenv("N", "1")`
  /// do.
  static bool isText(Tokens tokens) {
    if (tokens.empty() || split(tokens, "for").size() > 1) return false;
    const Tokens callee = tokens.take_until([](const Token& token) { return token == "("; });
    return tokens.front().isString() || split(tokens, "/").size() > 1 ||
           (callee.size() > 1 && callee.size() < tokens.size() && tokens.front() == "os" &&
            tokens.back() == ")");
  }

  void addText(Tokens tokens, StringRef subject, Literals& all) {
    const unsigned branch = blocks_.back().branch;
    const bool isSplit = tokens.size() > 4 && tokens.take_back(3).front() == "split";
    const std::string text = textOf(tokens.drop_back(isSplit ? 4 : 0));
    for (const std::string& word : isSplit ? splitCommand(text) : Words{text}) {
      // Scripts give folders from their own, whose name they compute.
      const std::string folder = word.starts_with(kUnknown) ? '.' + word.substr(1) : word;
      all.push_back({subject.contains_insensitive("include_dirs") ? "-I" + folder : word, branch});
    }
  }

  /// The flag for a pair such as `("NAME", None)` of `define_macros`; nothing for any other tuple.
  std::optional<std::string> macroOf(Tokens tuple, StringRef subject) {
    const std::vector<Tokens> items = split(tuple, ",");
    if (items.size() != 2 || items[0].size() != 1 || !items[0][0].isString() || items[1].empty())
      return std::nullopt;
    const std::string& name = items[0][0].text;
    if (name.starts_with('-') || (!subject.contains_insensitive("macro") && name != StringRef(name).upper()))
      return std::nullopt;
    return "-D" + name + (items[1].front() == "None" ? "" : '=' + textOf(items[1]));
  }

  void addTerm(Tokens term, StringRef subject, unsigned depth, Literals& all) {
    const unsigned branch = blocks_.back().branch;
    for (const Token* before = nullptr; !term.empty(); before = &term.consume_front()) {
      if (term.front().isString()) {
        all.push_back({textOf(term.take_front()), branch});
      } else if (python::nesting(term.front()) > 0) {
        const Tokens inside = bracketed(term);
        const auto macro = before == nullptr && term.front() == "(" ? macroOf(inside, subject) : std::nullopt;
        const Literals value = macro ? Literals{{*macro, branch}} : valueOf(inside, subject, depth + 1);
        if (before != nullptr && StringRef(before->text).ends_with_insensitive("extension"))
          addExtension(value);
        else
          llvm::append_range(all, value);
        term = term.drop_front(std::min(inside.size() + 1, term.size() - 1));
      } else if (const auto known = values_.find(term.front().text); known != values_.end()) {
        // A value takes on the condition under which it is used, unless it has a narrower one.
        for (const Literal& literal : known->second)
          all.push_back({literal.text, encloses(literal.branch, branch) ? branch : literal.branch});
      } else if (llvm::isDigit(term.front().text.front()) && depth == 0) {
        all.push_back({term.front().text, branch});
      }
    }
  }

  /// The text of an expression of strings, numbers and names that hold one of them.
  std::string textOf(Tokens tokens, unsigned depth = 0) {
    if (tokens.empty() || depth > kMaxNesting) return {kUnknown};
    const auto joined = [&](const std::vector<Tokens>& parts, StringRef separator) {
      Words texts;
      for (const Tokens part : parts) texts.push_back(textOf(part, depth + 1));
      return llvm::join(texts, separator);
    };
    if (const auto terms = split(tokens, "+"); terms.size() > 1) return joined(terms, "");
    if (const auto names = split(tokens, "/"); names.size() > 1) return joined(names, "/");
    const Token& first = tokens.front();
    if (tokens.size() == 1 && first.kind == Token::Kind::FormatString) {
      std::string text;
      for (StringRef rest = first.text; !rest.empty(); rest = rest.split('}').second)
        text += rest.split('{').first.str() +
                (rest.contains('{') ? onlyValueOf(rest.split('{').second.split('}').first.str()) : "");
      return text;
    }
    if (tokens.size() == 1)
      return first.isString() || llvm::isDigit(first.text.front()) ? first.text : onlyValueOf(first.text);
    // A format with one field at its end, as flags have.
    if (first.isString() && tokens[1] == "%" &&
        StringRef(first.text).drop_back(first.text.empty() ? 0 : 1).ends_with("%"))
      return first.text.substr(0, first.text.size() - 2) + textOf(tokens.drop_front(2), depth + 1);

    const Tokens call = tokens.drop_until([](const Token& token) { return token == "("; });
    if (call.empty() || call.size() == tokens.size() || bracketed(call).size() + 2 != call.size())
      return {kUnknown};
    const Token& function = tokens[tokens.size() - call.size() - 1];
    const std::vector<Tokens> arguments = split(bracketed(call), ",");
    if (function == "format" && first.text.ends_with("{}"))
      return first.text.substr(0, first.text.size() - 2) + joined(arguments, "");
    if (function == "join" && !first.isString()) return joined(arguments, "/");
    if (function == "str" || function == "int" || function == "abspath" ||
        ((function == "getenv" || function == "get") && arguments.size() == 2))
      return textOf(arguments.back(), depth + 1);
    return {kUnknown};
  }

  std::string onlyValueOf(const std::string& name) {
    Literals value = values_[name];
    std::erase_if(value, [&](const Literal& literal) { return !branches_[literal.branch].isPossible; });
    return value.size() == 1 ? value.front().text : std::string{kUnknown};
  }

  void addExtension(const Literals& literals) {
    const unsigned branch = blocks_.back().branch;
    BuildTarget target{.buildFile = file_, .isOptional = !branches_[branch].isPossible};
    for (const auto& [text, own] : literals) {
      // Scripts add the newer architectures under tests of the toolkit's version.
      const bool isArch = text.find("arch=compute_") != std::string::npos;
      if (StringRef(text).contains(".cu"))
        target.sources.push_back(text);
      else if (isArch && branches_[own].isPossible)
        target.arguments.push_back("-gencode=" + text.substr(text.find("arch=")));
      else if (!isArch && text != "-gencode" && encloses(own, branch))
        target.arguments.push_back(text);
    }
    // The script may compute the list of sources.
    if (target.sources.empty() &&
        llvm::none_of(literals, [](const Literal& each) { return each.text.ends_with(".cpp"); }))
      target.sources = {"*"};
    if (!target.sources.empty()) targets_.push_back(std::move(target));
  }

  const std::string& file_;
  std::vector<Block> blocks_{1};
  std::vector<Branch> branches_{1};
  std::map<std::string, Literals> values_;           ///< Of variables, and of what functions return.
  Truths truths_{{"True", true}, {"False", false}};  ///< Of variables, where it is known.
  Words architectures_;
  std::vector<BuildTarget> targets_;
};

}  // namespace

std::vector<BuildTarget> readSetupScript(const std::string& file, const TextReader& read) {
  return SetupReader(file).targets(read(file));
}

}  // namespace smemlint::project
