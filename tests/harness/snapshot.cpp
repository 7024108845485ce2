#include "harness/snapshot.h"

#include <fmt/format.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <fstream>

namespace smemlint::test {

namespace fs = std::filesystem;

std::string snapshotOf(const Outcome& run, const Json& report) {
  std::string text = run.out;
  // How many scenarios it takes is no part of a result.
  const llvm::Regex scenarios("ran [0-9]+ scenarios?");
  for (const Json& kernel : report["kernels"].items()) {
    text += fmt::format("{} is {}: {}\n", kernel["name"].text(), kernel["verdict"].text(),
                        scenarios.sub("ran scenarios", kernel["reason"].text()));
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
