#include "smemlint/driver/inputs.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <set>

#include "smemlint/support/files.h"

namespace smemlint::driver {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

std::string whyUnreadable(const std::string& file) {
  // Opening a pipe could block for ever.
  if (fs::exists(file) && !fs::is_regular_file(file)) return "cannot read the file: it is not a regular file";
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  return buffer ? whyNotText((*buffer)->getBuffer()) : "cannot read the file: " + buffer.getError().message();
}

Input fileInput(const std::string& file) {
  return {absolutePath(path::filename(file), canonicalPath(path::parent_path(file))), whyUnreadable(file)};
}

void search(const std::string& directory, std::vector<Input>& inputs) {
  std::error_code error;
  for (fs::directory_iterator entry(directory, error, /*follow_symlinks=*/false), end; !error && entry != end;
       entry.increment(error)) {
    const llvm::StringRef name = path::filename(entry->path());
    // CMakeFiles holds the programs with which CMake probes the compiler.
    if (name.starts_with(".") || name == "CMakeFiles") continue;
    if (entry->type() == fs::file_type::directory_file) {
      search(entry->path(), inputs);
    } else if (isCudaSource(name) || name.ends_with(".cuh")) {
      inputs.push_back(fileInput(entry->path()));
    }
  }
  if (error) inputs.push_back({directory, "cannot read the directory: " + error.message()});
}

}  // namespace

bool isCudaSource(std::string_view file) {
  return file.ends_with(".cu") || file.ends_with(".cu.cc") || file.ends_with(".cu.cpp");
}

std::vector<Input> expandPaths(std::span<const std::string> paths, const std::string& directory) {
  std::vector<Input> inputs;
  for (const std::string& given : paths) {
    const std::string absolute = absolutePath(given, directory);
    if (!fs::is_directory(absolute)) {
      inputs.push_back(fileInput(absolute));
      continue;
    }
    const std::size_t before = inputs.size();
    search(canonicalPath(absolute), inputs);
    if (inputs.size() == before) inputs.push_back({absolute, "the directory holds no .cu or .cuh file"});
  }

  std::ranges::sort(inputs, {}, &Input::file);
  std::set<std::string> seen;
  std::erase_if(inputs, [&](const Input& input) { return !seen.insert(canonicalPath(input.file)).second; });
  return inputs;
}

}  // namespace smemlint::driver
