#include "command_line.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include "smemlint/ir/architecture.h"
#include "stand_ins.h"

namespace smemlint::frontend {
namespace {

constexpr const char* kResourceFolder = "/lib/clang/" SMEMLINT_CLANG_MAJOR;

/// The conda package brings Clang's headers into its own prefix, wherever that is. Else they are where the
/// build found them.
std::string clangPrefix() {
  namespace path = llvm::sys::path;
  const std::string program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  const std::string own = path::parent_path(path::parent_path(program)).str();
  const bool packaged =
      llvm::sys::fs::exists(own + "/conda-meta") && llvm::sys::fs::exists(own + kResourceFolder);
  return packaged ? own : SMEMLINT_CLANG_PREFIX;
}

struct Toolkit {
  std::string include;
  unsigned version = 0;  ///< As CUDA_VERSION has it: 12090 is 12.9.
};

std::optional<Toolkit> toolkitAt(const std::string& root) {
  for (const char* folder : {"/include", "/targets/x86_64-linux/include", "/targets/sbsa-linux/include"}) {
    Toolkit toolkit{.include = root + folder};
    const auto header = llvm::MemoryBuffer::getFile(toolkit.include + "/cuda.h");
    if (!header || !llvm::sys::fs::exists(toolkit.include + "/crt/host_defines.h")) continue;
    llvm::StringRef version = (*header)->getBuffer().split("#define CUDA_VERSION").second.ltrim();
    if (!version.consumeInteger(10, toolkit.version)) return toolkit;
  }
  return std::nullopt;
}

std::vector<std::string> toolkitRoots() {
  std::vector<std::string> roots;
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME"}) {
    if (const auto root = llvm::sys::Process::GetEnv(variable)) roots.push_back(*root);
  }
  llvm::SmallString<128> nvcc;
  if (const auto found = llvm::sys::findProgramByName("nvcc");
      found && !llvm::sys::fs::real_path(*found, nvcc))
    roots.push_back(llvm::sys::path::parent_path(llvm::sys::path::parent_path(nvcc)).str());
  roots.insert(roots.end(), {"/usr/local/cuda", clangPrefix()});
  return roots;
}

llvm::Expected<Toolkit> findToolkit(const std::string& chosen) {
  if (!chosen.empty()) {
    if (auto toolkit = toolkitAt(chosen)) return *toolkit;
    return llvm::createStringError("no CUDA headers under '" + chosen + "'");
  }
  for (const std::string& root : toolkitRoots()) {
    if (auto toolkit = toolkitAt(root)) return *toolkit;
  }
  return llvm::createStringError("no CUDA headers found; install the toolkit, or name it with --cuda-path");
}

/// As `nvcc -dryrun` shows them. The prelude adds __NVCC__, once Clang's own headers are read.
std::vector<std::string> macrosOfNvcc(llvm::StringRef arch, unsigned major, unsigned minor) {
  const unsigned number = Architecture::named(arch).number;
  std::vector<std::string> macros{fmt::format("-D__CUDACC_VER_MAJOR__={}", major),
                                  fmt::format("-D__CUDACC_VER_MINOR__={}", minor),
                                  "-D__CUDACC_VER_BUILD__=0",
                                  fmt::format("-D__CUDA_API_VER_MAJOR__={}", major),
                                  fmt::format("-D__CUDA_API_VER_MINOR__={}", minor),
                                  fmt::format("-D__CUDA_ARCH_LIST__={}0", number)};
  if (arch.ends_with("a")) macros.push_back(fmt::format("-D__CUDA_ARCH_SPECIFIC__={}0", number));
  if (arch.ends_with("f")) macros.push_back(fmt::format("-U__CUDA_ARCH_FEAT_SM{}_ALL", number));
  if (arch.ends_with("a") || arch.ends_with("f"))
    macros.push_back(fmt::format("-D__CUDA_ARCH_FAMILY_SPECIFIC__={}0", number));
  return macros;
}

}  // namespace

llvm::Expected<CommandLine> clangCommandLine(const Options& options) {
  auto toolkit = findToolkit(options.cudaPath);
  if (!toolkit) return toolkit.takeError();
  const unsigned major = toolkit->version / 1000;
  const unsigned minor = toolkit->version % 1000 / 10;
  // Clang knows no family suffix; the architecture-specific target has the same features.
  std::string arch = options.arch;
  if (arch.ends_with('f')) arch.back() = 'a';

  const std::string driver = clangPrefix() + "/bin/clang";
  const std::string resources = clangPrefix() + kResourceFolder;
  CommandLine command;
  command.settings = {driver, "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=" + arch, "-fsyntax-only",
                      "-nocudainc", "-nocudalib", "-resource-dir", resources, "--no-default-config",
                      "-std=c++17", "-w", "-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics",
                      // Errors by default in Clang, which nvcc lets pass.
                      "-Wno-everything",
                      // Lets kernels launch kernels.
                      "-fgpu-rdc", "-Xclang", "-target-feature", "-Xclang", "+ptx88", "-Xclang",
                      fmt::format("-target-sdk-version={}.{}", major, minor),
                      "-D_NV_RSQRT_SPECIFIER=", "-isystem", resources + "/include/cuda_wrappers"};
  llvm::append_range(command.settings, macrosOfNvcc(options.arch, major, minor));
  for (auto flag = options.flags.begin(); flag != options.flags.end(); ++flag) {
    if (*flag == "-include")
      command.inputs.insert(command.inputs.end(), {*flag, *++flag});
    else
      command.settings.push_back(*flag);
  }
  command.inputs.push_back(options.file);
  command.settings.insert(command.settings.end(),
                          {"-isystem", kWrapperFolder.str(), "-isystem", toolkit->include, "-isystem",
                           toolkit->include + "/cccl", "-idirafter", kStandInFolder.str()});
  return command;
}

}  // namespace smemlint::frontend
