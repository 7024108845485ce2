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
  CHECK(includersOf("clang/", filesOf("frontend|rewrite")) == Strings{});
  CHECK(includersOf("z3", filesOf("prove")) == Strings{});
  CHECK(includersOf("z3").size() <= 1);
  CHECK(includersOf("CLI/") == Strings{"src/cli/options.cpp"});
}

TEST_CASE("a layer is known only to those that need it") {
  // Headers of plain data (locations, findings, the rule table, parse options) are open to the outer layers.
  const std::string outer = "main|cli|lsp|driver|triage|report|fix";
  const std::string judges = "analysis|judge";
  const std::string core = judges + "|frontend|rewrite|scenarios|detect|exec|prove|facts|rules|show|ir";
  CHECK(includersOf("smemlint/cli/", filesOf("main|cli")) == Strings{});
  CHECK(includersOf("smemlint/driver/", filesOf("cli|lsp|driver")) == Strings{});
  CHECK(includersOf("smemlint/lsp/", filesOf("cli|lsp")) == Strings{});
  CHECK(includersOf("smemlint/fix/", filesOf("cli|fix")) == Strings{});
  CHECK(includersOf("smemlint/report/", filesOf("cli|lsp|report")) == Strings{});
  CHECK(includersOf("smemlint/triage/", filesOf(outer)) == Strings{});
  CHECK(includersOf("smemlint/analysis/", filesOf(outer + "|analysis")) == Strings{});
  CHECK(includersOf("smemlint/rules/", filesOf(outer + "|analysis|rules|show")) == Strings{});
  CHECK(includersOf("smemlint/frontend/", filesOf("analysis|frontend|rewrite"),
                    "frontend/(options|toolchain)") == Strings{});
  CHECK(includersOf("smemlint/frontend/(call_graph|source_map|parsed)", filesOf("frontend|rewrite")) ==
        Strings{});
  CHECK(includersOf("smemlint/rewrite/", filesOf("analysis|rewrite")) == Strings{});
  CHECK(includersOf("smemlint/show/", filesOf("analysis|show")) == Strings{});
  CHECK(includersOf("smemlint/prove/", filesOf("analysis|prove")) == Strings{});
  CHECK(includersOf("smemlint/judge/", filesOf(judges)) == Strings{});
  CHECK(includersOf("smemlint/scenarios/", filesOf(judges + "|scenarios")) == Strings{});
  CHECK(includersOf("smemlint/detect/", filesOf(judges + "|scenarios|detect")) == Strings{});
  CHECK(includersOf("smemlint/exec/", filesOf(judges + "|scenarios|detect|exec")) == Strings{});
  CHECK(includersOf("smemlint/facts/", filesOf(judges + "|scenarios|detect|prove|facts|rules|show")) ==
        Strings{});
  CHECK(includersOf("smemlint/ir/", filesOf(core), "ir/(dim3|location|stated_launch)") == Strings{});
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
