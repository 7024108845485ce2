#include "harness/snapshot.h"

#include <fmt/format.h>
#include <llvm/Support/Process.h>

#include <filesystem>
#include <fstream>

namespace smemlint::test {

namespace fs = std::filesystem;

std::string snapshotOf(const Outcome& run, const Json& report) {
  std::string text = run.out;
  // The text report gives a note one line, which leaves out its related places.
  for (const Json& finding : report["findings"].items()) {
    for (const Json& remark :
         finding["severity"].text() == "note" ? finding["related"].items() : std::vector<Json>())
      text += fmt::format("note at line {}, see line {}: {}\n", finding["line"].number(),
                          remark["line"].number(), remark["message"].text());
  }
  for (const Json& kernel : report["kernels"].items()) {
    text += fmt::format("{} is {}: {}\n", kernel["name"].text(), kernel["verdict"].text(),
                        kernel["reason"].text());
    for (const Json& assumption : kernel["assumptions"].items()) {
      text += fmt::format("  {}{}\n",
                          assumption.has("line") ? fmt::format("line {}: ", assumption["line"].number()) : "",
                          assumption["message"].text());
    }
  }
  return text;
}

std::string storedSnapshot(std::string_view program, const std::string& current) {
  const fs::path name =
      "tests/snapshots" / fs::path(program).lexically_relative("testdata").replace_extension("txt");
  if (llvm::sys::Process::GetEnv("SMEMLINT_REFRESH_SNAPSHOTS")) {
    fs::create_directories((SMEMLINT_SOURCE_DIR / name).parent_path());
    std::ofstream(SMEMLINT_SOURCE_DIR / name, std::ios::binary) << current;
  }
  return readSource(name.string());
}

}  // namespace smemlint::test
