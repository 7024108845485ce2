#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/support/sources.h"

namespace smemlint::test {
namespace {

/// The product's files, outside the allowed ones, that include a header other than the exempt ones.
/// All three are regular expressions.
Strings includersOf(const std::string& header, const std::string& allowed = "^$",
                    const std::string& exempt = "^$") {
  const llvm::Regex directive("^#include [<\"](" + header + ")");
  Strings files;
  for (const char* folder : {"src", "include", "rules"}) {
    for (const std::string& file : listSources(folder, {".cpp", ".h"})) {
      if (llvm::Regex(allowed).match(file)) continue;
      if (llvm::any_of(splitLines(readSource(file)), [&](const std::string& line) {
            return directive.match(line) && !llvm::Regex(exempt).match(line);
          })) {
        files.push_back(file);
      }
    }
  }
  return files;
}

/// Matches the files of the given layers, as in "cli|driver".
std::string filesOf(const std::string& layers) { return "^(src/|include/smemlint/)?(" + layers + ")[/.]"; }

TEST_CASE("each large library stays behind one layer") {
  CHECK(includersOf("clang/", filesOf("parse|lower|rewrite")) == Strings{});
  CHECK(includersOf("z3", filesOf("symbolic")) == Strings{});
  CHECK(includersOf("z3").size() <= 1);
  CHECK(includersOf("CLI/") == Strings{"src/cli/options.cpp"});
}

TEST_CASE("no layer reaches around the build into the folder of another") {
  CHECK(includersOf("\\.\\./\\.\\./") == Strings{});
  CHECK(includersOf("\\.\\./", "^src/[a-z]+/[a-z]+/") == Strings{});
}

TEST_CASE("a way to synchronise knows nothing but the state that it works on") {
  CHECK(includersOf("\\.\\./", "^(include|rules|src/([^e]|exec/[^/]*$))", "state\\.h") == Strings{});
}

TEST_CASE("rules do no input or output") {
  const Strings users = includersOf(
      "cstdio|filesystem|fstream|iostream|unistd|llvm/Support/(FileSystem|MemoryBuffer)|smemlint/support/"
      "(files|sources)");
  CHECK(llvm::none_of(users,
                      [](const std::string& file) { return llvm::Regex(filesOf("rules")).match(file); }));
}

}  // namespace
}  // namespace smemlint::test
