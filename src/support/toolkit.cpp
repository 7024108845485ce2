#include "smemlint/support/toolkit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace smemlint {
namespace {

namespace fs = llvm::sys::fs;

/// The paths `parent/*/include`, in descending order.
std::vector<std::string> includeFoldersUnder(const std::string& parent) {
  std::vector<std::string> folders;
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; !error && entry != end; entry.increment(error))
    folders.push_back(entry->path() + "/include");
  llvm::sort(folders, std::greater());
  return folders;
}

/// A toolkit's header folders: `include`, and conda's one for each target.
std::vector<std::string> toolkitHeaderFolders(const std::string& root) {
  std::vector<std::string> folders = includeFoldersUnder(root + "/targets");
  folders.insert(folders.begin(), root + "/include");
  return folders;
}

/// The toolkit made up of `folders`; NVIDIA's CUDA 12 wheels split it over several.
std::optional<Toolkit> toolkitIn(const std::vector<std::string>& folders) {
  const auto holding = [&](const char* header) {
    return llvm::find_if(folders, [&](const std::string& folder) { return fs::exists(folder + header); });
  };
  const auto runtime = holding("/cuda.h");
  if (runtime == folders.end() || holding("/crt/host_defines.h") == folders.end()) return std::nullopt;
  const auto header = llvm::MemoryBuffer::getFile(*runtime + "/cuda.h");
  llvm::StringRef version = header ? (*header)->getBuffer().split("#define CUDA_VERSION").second.ltrim() : "";
  Toolkit toolkit{.include = *runtime, .moreFolders = folders};
  std::erase(toolkit.moreFolders, *runtime);
  return version.consumeInteger(10, toolkit.version) ? std::nullopt : std::optional(toolkit);
}

/// `root` is a folder `nvidia` of Python's packages. The newest version wins.
std::optional<Toolkit> toolkitInWheels(const std::string& root) {
  std::vector<std::string> folders = includeFoldersUnder(root);
  for (const std::string& folder : folders) {
    if (auto whole = toolkitIn({folder})) return whole;
  }
  std::erase_if(folders, [&](const std::string& folder) { return !folder.starts_with(root + "/cuda_"); });
  return toolkitIn(folders);
}

std::optional<Toolkit> toolkitAt(const std::string& root) {
  for (const std::string& folder : toolkitHeaderFolders(root)) {
    if (auto toolkit = toolkitIn({folder})) return toolkit;
  }
  return llvm::sys::path::filename(root) == "nvidia" ? toolkitInWheels(root) : std::nullopt;
}

std::vector<std::string> toolkitRoots() {
  std::vector<std::string> roots;
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME"}) {
    if (const auto root = llvm::sys::Process::GetEnv(variable)) roots.push_back(*root);
  }
  llvm::SmallString<128> nvcc;
  if (const auto found = llvm::sys::findProgramByName("nvcc"); found && !fs::real_path(*found, nvcc))
    roots.push_back(llvm::sys::path::parent_path(llvm::sys::path::parent_path(nvcc)).str());
  roots.emplace_back("/usr/local/cuda");
  // The wheel's launcher sets SMEMLINT_NVIDIA_WHEELS.
  for (const char* variable : {"CONDA_PREFIX", "SMEMLINT_NVIDIA_WHEELS"}) {
    const std::string list = llvm::sys::Process::GetEnv(variable).value_or("");
    for (const llvm::StringRef root : llvm::split(list, ':')) {
      if (!root.empty()) roots.push_back(root.str());
    }
  }
  return roots;
}

}  // namespace

bool hasCudaHeaders(const std::string& folder) {
  return llvm::any_of(std::array{"/cuda_runtime_api.h", "/crt/host_defines.h", "/nv/target"},
                      [&](const char* header) { return fs::exists(folder + header); });
}

llvm::Expected<Toolkit> findToolkit(const std::string& chosen, const std::vector<std::string>& onIncludePath,
                                    const std::string& bundled) {
  if (!chosen.empty()) {
    if (auto toolkit = toolkitAt(chosen)) return *toolkit;
    return llvm::createStringError("no CUDA headers under '" + chosen + "'");
  }
  for (const std::string& folder : onIncludePath) {
    if (auto toolkit = toolkitIn({folder})) return *toolkit;
  }
  for (const std::string& root : toolkitRoots()) {
    if (auto toolkit = toolkitAt(root)) return *toolkit;
  }
  if (auto toolkit = toolkitAt(bundled)) return *toolkit;
  return llvm::createStringError(kNoCudaHeaders);
}

std::string toolkitOfNvcc(llvm::StringRef compiler) {
  if (!llvm::sys::path::is_absolute(compiler) || llvm::sys::path::filename(compiler) != "nvcc") return {};
  const std::string root = llvm::sys::path::parent_path(llvm::sys::path::parent_path(compiler)).str();
  const auto hasRuntime = [](const std::string& folder) { return fs::exists(folder + "/cuda_runtime.h"); };
  // A distribution's /usr/bin/nvcc has no folder of its own.
  return root != "/usr" && llvm::any_of(toolkitHeaderFolders(root), hasRuntime) ? root : "";
}

}  // namespace smemlint
