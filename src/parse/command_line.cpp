#include "command_line.h"

#include <clang/Basic/Cuda.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include "file_system.h"
#include "smemlint/ir/architecture.h"
#include "smemlint/parse/report.h"
#include "smemlint/support/toolkit.h"
#include "smemlint/support/torch_headers.h"

namespace smemlint::parse {
namespace {

constexpr const char* kResourceFolder = "/lib/clang/" SMEMLINT_CLANG_MAJOR;

/// The prefix of Clang's headers: the executable's own if packaged, otherwise the one found at build time.
std::string clangPrefix() {
  namespace path = llvm::sys::path;
  const std::string program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  const std::string own = path::parent_path(path::parent_path(program)).str();
  const bool packaged = llvm::sys::fs::exists(own + "/x86_64-conda-linux-gnu/sysroot") &&
                        llvm::sys::fs::exists(own + kResourceFolder);
  return packaged ? own : SMEMLINT_CLANG_PREFIX;
}

struct UserFlags {
  std::vector<std::string> settings;
  std::vector<std::string> forcedIncludes;
  std::vector<std::string> cudaFolders;  ///< Include folders with CUDA's own headers.
  std::vector<std::string> torchFolders;
};

UserFlags sortFlags(const std::vector<std::string>& flags) {
  UserFlags sorted;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    const std::string folder = flag->starts_with("-I") ? flag->substr(2) : *flag == "-isystem" ? flag[1] : "";
    if (*flag == "-include") {
      sorted.forcedIncludes.insert(sorted.forcedIncludes.end(), {*flag, *++flag});
    } else if (!folder.empty() && (hasCudaHeaders(folder) || hasTorchHeaders(folder))) {
      (hasCudaHeaders(folder) ? sorted.cudaFolders : sorted.torchFolders).push_back(folder);
      if (*flag == "-isystem") ++flag;
    } else {
      sorted.settings.push_back(*flag);
    }
  }
  return sorted;
}

/// The nearest architecture that Clang knows. The suffix `f` becomes `a`, which has the same features.
std::string archForClang(llvm::StringRef arch) {
  const char* suffix = llvm::isDigit(arch.back()) ? "" : "a";
  for (unsigned number = Architecture::named(arch).number; number > 0; --number) {
    std::string name = fmt::format("sm_{}{}", number, suffix);
    if (clang::StringToOffloadArch(name) != clang::OffloadArch::UNKNOWN) return name;
  }
  return arch.str();
}

/// The macros that nvcc predefines, except __NVCC__, which prelude.cuh defines after Clang's own headers.
std::vector<std::string> macrosOfNvcc(const ParseOptions& options, unsigned major, unsigned minor) {
  const llvm::StringRef arch = options.arch;
  const unsigned number = Architecture::named(arch).number;
  std::set<unsigned> all{number * 10};
  for (const std::string& other : options.toolchain.otherArchs)
    all.insert(Architecture::named(other).number * 10);
  std::vector<std::string> macros{fmt::format("-D__CUDACC_VER_MAJOR__={}", major),
                                  fmt::format("-D__CUDACC_VER_MINOR__={}", minor),
                                  "-D__CUDACC_VER_BUILD__=0",
                                  fmt::format("-D__CUDA_API_VER_MAJOR__={}", major),
                                  fmt::format("-D__CUDA_API_VER_MINOR__={}", minor),
                                  fmt::format("-D__CUDA_ARCH_LIST__={}", fmt::join(all, ","))};
  if (options.forHost) return macros;
  // Clang defines the macros of the architecture that it is given, which may be an older one.
  const std::string parsed = archForClang(arch);
  if (parsed != arch)
    macros.push_back(fmt::format("-U__CUDA_ARCH_FEAT_SM{}_ALL", Architecture::named(parsed).number));
  for (const auto& [name, value] : macrosOfArch(arch))
    llvm::append_values(macros, "-U" + name, fmt::format("-D{}={}", name, value));
  return macros;
}

}  // namespace

Macros macrosOfArch(llvm::StringRef arch) {
  const unsigned number = Architecture::named(arch).number;
  const std::string value = std::to_string(number * 10);
  Macros macros{{"__CUDA_ARCH__", value}};
  if (arch.ends_with("a"))
    macros.insert(
        {{fmt::format("__CUDA_ARCH_FEAT_SM{}_ALL", number), "1"}, {"__CUDA_ARCH_SPECIFIC__", value}});
  if (arch.ends_with("a") || arch.ends_with("f")) macros["__CUDA_ARCH_FAMILY_SPECIFIC__"] = value;
  return macros;
}

llvm::Expected<CommandLine> clangCommandLine(const ParseOptions& options) {
  const UserFlags user = sortFlags(options.flags);
  auto toolkit = findToolkit(options.cudaPath, user.cudaFolders, clangPrefix());
  if (!toolkit) return toolkit.takeError();
  const unsigned major = toolkit->version / 1000;
  const unsigned minor = toolkit->version % 1000 / 10;

  const std::string driver = clangPrefix() + "/bin/clang";
  const std::string resources = clangPrefix() + kResourceFolder;
  // Given a toolkit version that it does not know, Clang would use an obsolete launch API.
  const std::string version = clang::CudaVersionToString(clang::CudaVersion::FULLY_SUPPORTED);
  CommandLine command{.cudaVersion = toolkit->version, .cudaFolder = toolkit->include};
  command.settings = {driver, "-x", "cuda", options.forHost ? "--cuda-host-only" : "--cuda-device-only",
                      "--cuda-gpu-arch=" + archForClang(options.arch), "-fsyntax-only", "-nocudainc",
                      "-nocudalib", "-resource-dir", resources, "--no-default-config", "-std=c++17", "-w",
                      "-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics",
                      // Disables warnings that Clang treats as errors and nvcc accepts.
                      "-Wno-everything",
                      // Lets kernels launch kernels.
                      "-fgpu-rdc", "-Xclang", "-target-sdk-version=" + version,
                      "-D_NV_RSQRT_SPECIFIER=", "-isystem", resources + "/include/cuda_wrappers"};
  if (!options.forHost)
    command.settings.insert(command.settings.end(), {"-Xclang", "-target-feature", "-Xclang", "+ptx88"});
  llvm::append_range(command.settings, macrosOfNvcc(options, major, minor));
  llvm::append_range(command.settings, user.settings);
  const auto search = [&](const char* flag, const std::string& folder) {
    // The C++ library looks for the C library's headers in the folders after its own.
    command.settings.insert(command.settings.end(), {folder == "/usr/include" ? "-idirafter" : flag, folder});
  };
  search("-isystem", kWrapperFolder.str());
  // Search a project's own CCCL first, but another toolkit last, since toolkits do not mix.
  const auto isOfToolkit = [](const std::string& folder) {
    return llvm::sys::fs::exists(folder + "/cuda_runtime_api.h") || llvm::sys::fs::exists(folder + "/crt") ||
           llvm::sys::fs::exists(folder + "/../cuda_runtime_api.h");
  };
  for (const std::string& folder : user.cudaFolders) {
    if (!isOfToolkit(folder)) search("-isystem", folder);
  }
  search("-isystem", toolkit->include);
  search("-isystem", toolkit->include + "/cccl");
  for (const std::string& folder : toolkit->moreFolders) search("-isystem", folder);
  for (const std::string& folder : llvm::make_filter_range(user.cudaFolders, isOfToolkit))
    search("-isystem", folder);
  // As system headers, PyTorch's are precompiled. They come late, since a conda prefix has many others beside
  // them.
  const std::vector<std::string> torch = user.torchFolders.empty() ? findTorchHeaders() : user.torchFolders;
  for (const std::string& folder : torch) search("-idirafter", folder);
  // A build of PyTorch for the CPU alone lacks the header that the second macro turns off.
  if (!torch.empty())
    llvm::append_values(command.settings, "-D__SMEMLINT_REAL_TORCH__", "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE");
  search("-idirafter", kStandInFolder.str());
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    command.environment.push_back(llvm::sys::Process::GetEnv(variable).value_or(""));
  command.inputs = user.forcedIncludes;
  command.inputs.push_back(options.file);
  return command;
}

std::vector<std::string> clangCommand(const ParseOptions& options) {
  auto command = llvm::expectedToOptional(clangCommandLine(options)).value_or(CommandLine());
  llvm::append_range(command.settings, command.inputs);
  llvm::append_range(command.settings, command.environment);
  return command.settings;
}

}  // namespace smemlint::parse
