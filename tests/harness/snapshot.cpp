#include "harness/snapshot.h"

#include <fmt/format.h>
#include <llvm/Support/Process.h>

#include <filesystem>
#include <fstream>

namespace smemlint::test {

namespace fs = std::filesystem;

std::string snapshotOf(const Outcome& run, const Json& report) {
  std::string text = run.out;
  for (const Json& kernel : report["kernels"].items()) {
    text += fmt::format("{} is {}: {}\n", kernel["name"].text(), kernel["verdict"].text(),
                        kernel["reason"].text());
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
