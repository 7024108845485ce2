#include "smemlint/project/inputs.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "smemlint/project/git.h"
#include "smemlint/support/files.h"
#include "smemlint/support/reproducer_mark.h"

namespace smemlint::project {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

std::string whyUnreadable(const std::string& file, const Texts& unsaved) {
  if (const auto text = unsaved.find(canonicalPath(file)); text != unsaved.end())
    return whyNotText(text->second);
  // Opening a pipe could block for ever.
  if (fs::exists(file) && !fs::is_regular_file(file)) return "cannot read the file: it is not a regular file";
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  return buffer ? whyNotText((*buffer)->getBuffer()) : "cannot read the file: " + buffer.getError().message();
}

/// The file's text; empty for a pipe, which could block.
std::string textOf(const std::string& file) {
  return fs::is_regular_file(file) ? currentText(file, {}).value_or("") : "";
}

/// True if `word` occurs outside comments and is not merely defined or tested.
bool declares(llvm::StringRef text, llvm::StringRef word) {
  for (std::size_t at = text.find(word); at != llvm::StringRef::npos; at = text.find(word, at + 1)) {
    llvm::StringRef before = text.slice(text.rfind('\n', at) + 1, at).trim();
    const bool isComment = before.starts_with("//") ||
                           ((before.starts_with("/*") || before.starts_with("* ")) && !before.contains("*/"));
    const bool isShim =
        before.consume_front("#") && (before.ltrim() == "define" || !before.ltrim().starts_with("define"));
    if (!isComment && !isShim) return true;
  }
  return false;
}

/// True for hidden names and CMake's compiler probes.
bool isPassedOver(llvm::StringRef file) {
  return path::filename(file).starts_with(".") || path::filename(file) == "CMakeFiles";
}

bool isEnvironment(llvm::StringRef folder) { return fs::exists(folder + "/pyvenv.cfg"); }

void addFolder(const std::string& given, const Texts& unsaved, FolderSearch& search, InputFiles& inputs) {
  const std::string folder = canonicalPath(given);
  const std::size_t before = inputs.files.size();
  for (const Input& input : search.find(folder, {.wants = isAnySource})) {
    if (!input.failure.empty())
      inputs.files.push_back(input);
    else if (isWorthChecking(input.file))
      inputs.files.push_back(fileInput(input.file, unsaved));
    else if (!isCudaFile(input.file))
      inputs.others.push_back(input);
  }
  if (inputs.files.size() != before) return;
  if (search.find(folder, {.obeysGit = false}).empty())
    inputs.files.push_back({given, "the directory holds no .cu or .cuh file"});
  else
    inputs.notices.push_back(
        {{.file = folder}, "Git ignores every CUDA file in it; name a file, or its folder, to check it"});
}

}  // namespace

bool isCudaSource(std::string_view file) {
  return file.ends_with(".cu") || file.ends_with(".cu.cc") || file.ends_with(".cu.cpp");
}

bool isCudaFile(std::string_view file) { return isCudaSource(file) || file.ends_with(".cuh"); }

bool isHeader(std::string_view file) {
  return llvm::is_contained({".cuh", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".inc", ".ipp", ".tpp",
                             ".tcc", ".txx", ".cuhpp", ".cuinl"},
                            path::extension(file));
}

bool isPython(std::string_view file) { return file.ends_with(".py") || file.ends_with(".ipynb"); }

bool isAnySource(std::string_view file) {
  return isCudaFile(file) || isHeader(file) || isPython(file) ||
         llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".cuda", ".hip", ".pyx", ".in", ".jinja"},
                            path::extension(file));
}

bool mentionsKernel(const std::string& file) {
  const std::string text = textOf(file);
  // A macro may stand for `__global__`.
  return declares(text, "__global__") || (!isPython(file) && declares(text, "__shared__"));
}

bool isWorthChecking(const std::string& file) {
  if (isCudaFile(file)) return !textOf(file).starts_with(kReproducerMark);
  if (!isHeader(file) && !isPython(file)) return false;
  const std::string text = textOf(file);
  // Python also needs `__shared__`, since many scripts only mention kernels.
  return declares(text, "__global__") && (isHeader(file) || text.find("__shared__") != std::string::npos);
}

Input fileInput(const std::string& file, const Texts& unsaved) {
  return {inCanonicalFolder(file), whyUnreadable(file, unsaved)};
}

std::vector<Input> FolderSearch::find(const std::string& folder, const SearchOptions& query) {
  std::vector<Input> found;
  search(folder, repositoryOf(folder), query, found);
  std::ranges::sort(found, {}, &Input::file);
  return found;
}

void FolderSearch::search(const std::string& folder, const std::string& repository,
                          const SearchOptions& query, std::vector<Input>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error, /*follow_symlinks=*/false), end; !error && entry != end;
       entry.increment(error)) {
    const std::string& file = entry->path();
    if (isPassedOver(file) || (query.obeysGit && isIgnored(file, repository))) continue;
    if (entry->type() != fs::file_type::directory_file) {
      if (query.wants(file)) found.push_back({file});
    } else if (isEnvironment(file)) {
      continue;
    } else if (!fs::exists(file + "/.git")) {
      search(file, repository, query, found);
    } else if (query.entersRepositories) {
      search(file, file, query, found);
    }
  }
  if (error) found.push_back({folder, "cannot read the directory: " + error.message()});
}

bool FolderSearch::couldFind(const std::string& file, const std::string& root) {
  for (llvm::StringRef part = file; part.size() > root.size(); part = path::parent_path(part)) {
    if (isPassedOver(part) || isEnvironment(part)) return false;
  }
  return true;
}

bool FolderSearch::isIgnored(const std::string& path, const std::string& repository) {
  const auto [entry, isNew] = ignored_.try_emplace(repository);
  if (isNew && !repository.empty()) entry->second = ignoredPaths(repository);
  return entry->second.contains(path);
}

InputFiles expandPaths(std::span<const std::string> paths, const std::string& directory, const Texts& unsaved,
                       FolderSearch& search) {
  InputFiles inputs;
  std::set<std::string> named;
  for (const std::string& given : paths) {
    const std::string absolute = absolutePath(given, directory);
    if (fs::is_directory(absolute)) {
      addFolder(absolute, unsaved, search, inputs);
    } else {
      inputs.files.push_back(fileInput(absolute, unsaved));
      named.insert(canonicalPath(absolute));
    }
  }

  std::ranges::sort(inputs.files, {}, &Input::file);
  std::set<std::string> seen;
  std::erase_if(inputs.files,
                [&](const Input& input) { return !seen.insert(canonicalPath(input.file)).second; });
  for (Input& input : inputs.files) input.named = named.contains(canonicalPath(input.file));
  std::erase_if(inputs.others,
                [&](const Input& other) { return !seen.insert(canonicalPath(other.file)).second; });
  return inputs;
}

}  // namespace smemlint::project
