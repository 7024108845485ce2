#include "smemlint/support/torch_headers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include "smemlint/support/files.h"
#include "smemlint/support/sources.h"

namespace smemlint {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// The prefix of the active Python environment; empty if there is no Python.
std::string activePrefix() {
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (std::string prefix = llvm::sys::Process::GetEnv(variable).value_or(""); !prefix.empty())
      return prefix;
  }
  const auto python = llvm::sys::findProgramByName("python3");
  return python ? path::parent_path(path::parent_path(*python)).str() : "";
}

/// The folders such as `python3.12` in `parent`, in order.
std::vector<std::string> pythonFoldersIn(const std::string& parent) {
  std::vector<std::string> folders;
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; !error && entry != end; entry.increment(error)) {
    if (path::filename(entry->path()).starts_with("python3")) folders.push_back(canonicalPath(entry->path()));
  }
  llvm::sort(folders);
  return folders;
}

}  // namespace

bool isTorchHeader(std::string_view name) {
  return llvm::is_contained({"torch", "ATen", "c10", "THC", "pybind11"}, name.substr(0, name.find('/')));
}

bool hasTorchHeaders(const std::string& folder) {
  return fs::exists(folder + "/ATen/Functions.h") || fs::exists(folder + "/torch/all.h");
}

bool torchNeedsCxx20(const std::vector<std::string>& folders) {
  // The header starts with an #error that names the oldest standard.
  return llvm::any_of(folders, [](const std::string& folder) {
    return currentText(folder + "/torch/all.h", {}).value_or("").find("C++20") != std::string::npos;
  });
}

std::vector<std::string> findTorchHeaders() {
  const std::string prefix = activePrefix();
  if (prefix.empty()) return {};
  std::vector<std::string> places;
  for (const char* parent : {"/lib", "/local/lib"}) {
    for (const std::string& python : pythonFoldersIn(prefix + parent))
      llvm::append_values(places, python + "/site-packages/torch/include",
                          python + "/dist-packages/torch/include");
  }
  // conda-forge's packages keep the headers with all others.
  places.push_back(prefix + "/include");
  const auto torch = llvm::find_if(places, hasTorchHeaders);
  if (torch == places.end()) return {};

  // A virtual environment has a link to its base's Python, and no headers of its own.
  const std::string base = path::parent_path(path::parent_path(canonicalPath(prefix + "/bin/python3"))).str();
  std::vector<std::string> folders = pythonFoldersIn(base + "/include");
  folders.insert(folders.begin(), {*torch, *torch + "/torch/csrc/api/include"});
  return folders;
}

}  // namespace smemlint
