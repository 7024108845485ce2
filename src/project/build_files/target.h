#pragma once

#include <llvm/ADT/StringRef.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

/// Readers of build files. They follow the literal settings, and never run a command.
namespace smemlint::project {

/// Stands in a word for a value that only running the build would give. A flag that holds it is dropped.
inline constexpr char kUnknown = '\1';

using Words = std::vector<std::string>;

/// A file's text; empty if it cannot be read.
using TextReader = std::function<std::string(const std::string& file)>;

/// A program or library of a build file.
struct BuildTarget {
  Words sources;    ///< Paths or their endings, in which `*` stands for any text.
  Words arguments;  ///< In nvcc's spelling, with folders relative to the build file.
  std::string buildFile;
  bool isOptional = false;  ///< The build leaves it out by default.
};

std::vector<BuildTarget> readSetupScript(const std::string& file, const TextReader& read);
std::vector<BuildTarget> readMakefile(const std::string& file, const TextReader& read);

/// `-gencode` arguments for a list such as "80;90a-real" or "8.0 9.0+PTX".
Words architectureArguments(llvm::StringRef list);

}  // namespace smemlint::project
