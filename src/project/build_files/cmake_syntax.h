#pragma once

#include <optional>

#include "target.h"

/// CMake's language, without the meaning of its commands.
namespace smemlint::project::cmake {

struct Argument {
  std::string text;
  bool isQuoted = false;
};

struct Command {
  std::string name;  ///< In lower case.
  std::vector<Argument> arguments;
  std::vector<Command> body;  ///< Of a block. `if`, `elseif` and `else` follow each other, each with its own.
};

using Variables = std::map<std::string, std::string, std::less<>>;

std::vector<Command> parse(llvm::StringRef text);

/// Replaces variable references, and splits the lists in arguments that have no quotes.
std::vector<Argument> expand(const std::vector<Argument>& arguments, const Variables& variables);

/// The items of a list, after its generator expressions are evaluated for CUDA in a release build.
Words itemsOf(std::string list);

bool isTrue(llvm::StringRef value);

/// The value of the arguments of an `if`; nothing if only running CMake would tell.
std::optional<bool> evaluate(const std::vector<Argument>& condition, const Variables& variables);

/// The text that `configure_file` makes of a template. A line with a value that is not known is left out.
std::string configure(llvm::StringRef text, const Variables& variables);

}  // namespace smemlint::project::cmake
