#include "smemlint/project/compiler_flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <utility>

#include "host_flags.h"
#include "smemlint/model/parse_options.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/toolkit.h"

namespace smemlint::project {
namespace {

using llvm::StringRef;

enum class Meaning : std::uint8_t {
  Define,
  Path,
  Standard,
  Arch,
  MoreArchs,
  FewerArchs,
  Gpu,
  CudaPath,
  Relocatable,
  DefaultStream,
  HostCompiler,
  HostFlags,
  HostOnlyFlag,
  Optimization,
  DeviceOptimization,
  TemplateDepth,
  ResponseFile,
  Unread,
  Dropped,
};

/// A flag with a value, given as the next argument, after '=', or joined to the name.
struct ValueFlag {
  StringRef name;
  StringRef longName;
  Meaning meaning;
  bool joins = false;
};

constexpr ValueFlag kValueFlags[] = {
    {"-D", "--define-macro", Meaning::Define, true},
    {"-U", "--undefine-macro", Meaning::Define, true},
    {"-I", "--include-path", Meaning::Path, true},
    {"-isystem", "--system-include", Meaning::Path, true},
    {"-I", "--include-directory", Meaning::Path},
    {"-iquote", "", Meaning::Path, true},
    {"-idirafter", "", Meaning::Path, true},
    {"-include", "--pre-include", Meaning::Path},
    {"-include", "--include", Meaning::Path},
    {"-imacros", "--imacros", Meaning::Path, true},
    {"-std", "--std", Meaning::Standard},
    {"-arch", "--gpu-architecture", Meaning::Arch},
    {"-gencode", "--generate-code", Meaning::MoreArchs},
    {"-code", "--gpu-code", Meaning::Gpu},
    {"--offload-arch", "--cuda-gpu-arch", Meaning::MoreArchs},
    {"--no-offload-arch", "--no-cuda-gpu-arch", Meaning::FewerArchs},
    {"--cuda-path", "", Meaning::CudaPath},
    {"-rdc", "--relocatable-device-code", Meaning::Relocatable},
    {"-default-stream", "--default-stream", Meaning::DefaultStream},
    {"-fgpu-default-stream", "", Meaning::DefaultStream},
    {"-ccbin", "--compiler-bindir", Meaning::HostCompiler},
    {"-Xarch_host", "", Meaning::HostOnlyFlag},
    {"--optimize", "", Meaning::Optimization},
    {"-dopt", "--dopt", Meaning::DeviceOptimization},
    {"-ftemplate-depth", "--ftemplate-depth", Meaning::TemplateDepth},
    {"-iwithprefix", "-iwithprefixbefore", Meaning::Unread},
    {"-specs", "--specs", Meaning::Unread},
    {"-Xcompiler", "--compiler-options", Meaning::HostFlags},
    {"-optf", "--options-file", Meaning::ResponseFile},
    // The values of these may look like flags of ours.
    {"-Xptxas", "--ptxas-options", Meaning::Dropped},
    {"-Xlinker", "--linker-options", Meaning::Dropped},
    {"-Xnvlink", "--nvlink-options", Meaning::Dropped},
    {"-Xarchive", "--archive-options", Meaning::Dropped},
    {"-Xcudafe", "-Xfatbin", Meaning::Dropped},
    {"-Xcuda-ptxas", "-Xcuda-fatbinary", Meaning::Dropped},
    {"-Xcicc", "-mllvm", Meaning::Dropped},
    {"-Xassembler", "", Meaning::Dropped},
    {"-run-args", "--run-args", Meaning::Dropped},
    {"-o", "--output-file", Meaning::Dropped},
};

/// A flag of nvcc without a value, and the macro that it defines.
struct Switch {
  StringRef name;
  StringRef longName;
  StringRef macro;
};

constexpr Switch kSwitches[] = {
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", "__CUDACC_RELAXED_CONSTEXPR__"},
    {"-extended-lambda", "--extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-extended-lambda", "--expt-extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"},
    {"-G", "--device-debug", "__CUDACC_DEBUG__"},
    {"-ewp", "--extensible-whole-program", "__CUDACC_EWP__"},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", "__NV_NO_HOST_COMPILER_CHECK"},
};

/// Each hands the next argument to a part of the compiler that reads the device's code.
constexpr StringRef kForwarders[] = {"-Xpreprocessor", "-Xclang", "-Xarch_device"};

/// They change the language, and Clang takes them as GCC does.
constexpr StringRef kLanguageFlags[] = {"-funsigned-char",    "-fsigned-char", "-fno-signed-char",
                                        "-fno-unsigned-char", "-fshort-wchar", "-fchar8_t",
                                        "-fno-char8_t"};

/// They can change the code, and a parse cannot follow them.
constexpr StringRef kUnreadFlags[] = {"-m32",
                                      "-undef",
                                      "-ansi",
                                      "-trigraphs",
                                      "-fpack-struct",
                                      "-fshort-enums",
                                      "-fms-extensions",
                                      "-ffreestanding",
                                      "-fsingle-precision-constant"};

/// What -arch=all and -arch=all-major stand for in CUDA 13.
constexpr StringRef kAllArchs =
    "sm_75,sm_80,sm_86,sm_87,sm_88,sm_89,sm_90,sm_100,sm_103,sm_110,sm_120,sm_121";
constexpr StringRef kMajorArchs = "sm_75,sm_80,sm_90,sm_100,sm_110,sm_120";

constexpr unsigned kMaxResponseFileDepth = 16;

/// nvcc's lists: commas separate, except after a backslash or inside quotes or brackets.
std::vector<std::string> splitList(StringRef list) {
  std::vector<std::string> items(1);
  int depth = 0;
  bool quoted = false;
  while (!list.empty()) {
    if (list.consume_front("\\,")) {
      items.back() += ',';
      continue;
    }
    const char c = list.front();
    list = list.drop_front();
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '(' || c == '[')) ++depth;
    if (!quoted && (c == ')' || c == ']')) --depth;
    if (c == ',' && !quoted && depth <= 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  std::erase(items, "");
  return items;
}

bool startsWithName(StringRef text) { return !text.empty() && (llvm::isAlpha(text[0]) || text[0] == '_'); }

std::pair<unsigned, bool> archRank(StringRef arch) {
  unsigned number = 0;
  arch.consume_front("sm_");
  arch.consumeInteger(10, number);
  return {number, !arch.empty()};
}

bool isOlder(StringRef arch, StringRef other) { return archRank(arch) < archRank(other); }

StringRef unquoted(StringRef text) {
  return text.size() > 1 && text.front() == '"' && text.find('"', 1) == text.size() - 1
             ? text.drop_front().drop_back()
             : text;
}

/// nvcc hands the items of a list to the shell.
std::vector<std::string> wordsOf(StringRef list) {
  std::vector<std::string> words;
  for (const std::string& item : splitList(list)) llvm::append_range(words, splitCommand(unquoted(item)));
  return words;
}

std::vector<std::string> archsIn(StringRef list) {
  std::vector<std::string> archs;
  for (const StringRef word : llvm::split(list, ',')) {
    if (const auto arch = parseArch(word.trim("\"[]\\"))) archs.push_back(*arch);
  }
  return archs;
}

std::string newestIn(StringRef list) {
  const std::vector<std::string> archs = archsIn(list);
  return archs.empty() ? "" : *std::ranges::max_element(archs, isOlder);
}

/// Sorts them, and leaves out the one that is analysed.
void setOtherArchs(CompilerFlags& flags, std::vector<std::string> archs) {
  std::erase(archs, flags.arch.empty() ? ParseOptions().arch : flags.arch);
  std::ranges::sort(archs, {}, [](const std::string& arch) { return std::pair(archRank(arch), arch); });
  archs.erase(llvm::unique(archs), archs.end());
  flags.toolchain.otherArchs = std::move(archs);
}

/// The preprocessor sees a virtual architecture, and the limits are those of the GPU that its code is for.
struct Target {
  std::string arch;
  std::string gpu;
};

class FlagTranslator {
 public:
  FlagTranslator(std::string directory, bool isClang)
      : directory_(std::move(directory)), splitsLists_(!isClang) {
    if (isClang) result_.toolchain.compiler = CudaCompiler::Clang;
  }

  void read(std::span<const std::string> all) {
    std::vector<std::string> kept(all.begin(), all.end());
    std::erase_if(kept, [](StringRef argument) { return llvm::is_contained(kForwarders, argument); });
    for (std::span<const std::string> arguments = kept; !arguments.empty();) {
      StringRef argument = arguments.front();
      arguments = arguments.subspan(1);
      if (argument.consume_front("@")) {
        readResponseFile(argument);
      } else if (argument.consume_front("-Wp,")) {
        const auto pieces = llvm::split(argument, ',');
        readHostFlags({pieces.begin(), pieces.end()});
      } else if (!readSwitch(argument) && !readValueFlag(argument, arguments)) {
        applyHostFlag(argument, result_.toolchain.hostMacros);
      }
    }
  }

  CompilerFlags finish() {
    // nvcc puts the host compiler's flags ahead of its own.
    result_.flags.insert(result_.flags.begin(), hostFlags_.begin(), hostFlags_.end());
    if (relocatable_) result_.flags.insert(result_.flags.end(), {"-fgpu-rdc", "-D__CUDACC_RDC__"});
    if (optimizesDevice_) std::erase(result_.flags, "-D__CUDACC_DEBUG__");
    chooseTarget();
    return std::move(result_);
  }

 private:
  bool readSwitch(StringRef argument) {
    if (llvm::is_contained({"-dc", "--device-c", "-dlto", "--dlink-time-opt", "-lto", "--lto", "-fgpu-rdc",
                            "-fcuda-rdc", "-fno-gpu-rdc"},
                           argument)) {
      relocatable_ = argument != "-fno-gpu-rdc";
      return true;
    }
    if (llvm::is_contained(kLanguageFlags, argument)) {
      result_.flags.push_back(argument.str());
      return true;
    }
    if (llvm::is_contained(kUnreadFlags, argument.split('=').first)) {
      result_.toolchain.unreadFlags.push_back(argument.str());
      return true;
    }
    for (const Switch& flag : kSwitches) {
      if (argument != flag.name && argument != flag.longName) continue;
      result_.flags.push_back("-D" + flag.macro.str());
      return true;
    }
    return false;
  }

  /// Returns false for any other argument.
  bool readValueFlag(StringRef argument, std::span<const std::string>& rest) {
    if (!argument.starts_with("-")) return false;
    const auto [name, attached] = argument.split('=');
    for (const ValueFlag& flag : kValueFlags) {
      const bool named = name == flag.name || name == flag.longName;
      if (named && name != argument)
        apply(flag, attached);
      else if (named && !rest.empty())
        apply(flag, std::exchange(rest, rest.subspan(1)).front());
      else if (!named && flag.joins && argument.starts_with(flag.name))
        apply(flag, argument.drop_front(flag.name.size()));
      else
        continue;
      return true;
    }
    return false;
  }

  void apply(const ValueFlag& flag, StringRef value) {
    if (value.empty()) return;
    switch (flag.meaning) {
      case Meaning::Define: return addMacros(flag.name, value);
      case Meaning::Path:
        for (const std::string& path : items(value)) addPath(flag.name, unquoted(path).str());
        return;
      case Meaning::Standard:
        if (value.contains("++")) result_.flags.push_back("-std=" + value.str());
        return;
      case Meaning::Arch: arch_ = value; return;
      case Meaning::MoreArchs: return addTargets(value);
      case Meaning::FewerArchs:
        std::erase_if(targets_, [&](const Target& target) { return value == "all" || target.arch == value; });
        return;
      case Meaning::Gpu: gpu_ = newestIn(gpu_ + ',' + value.str()); return;
      case Meaning::CudaPath: result_.cudaPath = absolutePath(value, directory_); return;
      case Meaning::Relocatable: relocatable_ = value == "true"; return;
      case Meaning::DefaultStream:
        if (value == "per-thread") result_.flags.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
        return;
      case Meaning::HostCompiler: result_.toolchain.hostCompiler = llvm::sys::path::filename(value); return;
      case Meaning::HostFlags: return readHostFlags(wordsOf(value));
      case Meaning::HostOnlyFlag:
        if (llvm::is_contained({"-D", "-U", "-I", "-i"}, value.take_front(2)))
          result_.toolchain.unreadFlags.push_back("-Xarch_host " + value.str());
        return;
      case Meaning::Optimization: return applyHostFlag("-O" + value.str(), result_.toolchain.hostMacros);
      case Meaning::DeviceOptimization: optimizesDevice_ = true; return;
      case Meaning::TemplateDepth:
        if (llvm::all_of(value, llvm::isDigit)) result_.flags.push_back("-ftemplate-depth=" + value.str());
        return;
      case Meaning::ResponseFile:
        for (const std::string& path : items(value)) readResponseFile(path);
        return;
      case Meaning::Unread: result_.toolchain.unreadFlags.push_back(flag.name.str()); return;
      case Meaning::Dropped: return;
    }
  }

  [[nodiscard]] std::vector<std::string> items(StringRef value) const {
    return splitsLists_ ? splitList(value) : std::vector{value.str()};
  }

  void addMacros(StringRef flag, StringRef value) {
    std::vector<std::string> macros = items(value);
    // -DSIZES=1,2 is no list of macros, so it was meant as Clang reads it.
    if (!llvm::all_of(macros, startsWithName)) macros = {value.str()};
    for (const std::string& macro : macros) result_.flags.push_back(flag.str() + macro);
  }

  void addPath(StringRef flag, const std::string& path) {
    const std::string absolute = absolutePath(path, directory_);
    if (flag == "-include" || flag == "-imacros") {
      // A forced include that is not in the directory is looked up on the include path.
      const bool isSearched =
          !path.starts_with('-') && !path.starts_with('@') && !llvm::sys::fs::exists(absolute);
      result_.flags.insert(result_.flags.end(), {"-include", isSearched ? path : absolute});
    } else if (flag == "-isystem" || flag == "-idirafter") {
      result_.flags.insert(result_.flags.end(), {"-isystem", absolute});
    } else {
      result_.flags.push_back("-I" + absolute);
    }
  }

  void addTargets(StringRef value) {
    const auto part = [&](StringRef own, StringRef other) {
      return value.split(own).second.split(other).first;
    };
    for (const std::string& arch : archsIn(value.contains("arch=") ? part("arch=", "code=") : value))
      targets_.push_back({arch, newestIn(part("code=", "arch="))});
  }

  /// One parse sees one architecture. The newest one takes the most code paths that are specific to a GPU.
  void chooseTarget() {
    for (const std::string& arch : archsIn(arch_)) targets_.push_back({arch, gpu_});
    std::vector<std::string> archs = archsIn(arch_ == "all"         ? kAllArchs
                                             : arch_ == "all-major" ? kMajorArchs
                                                                    : "");
    for (const Target& target : targets_) {
      archs.push_back(target.arch);
      if (isOlder(result_.arch, target.arch)) result_.arch = target.arch;
    }
    for (const Target& target : targets_) {
      if (target.arch == result_.arch && isOlder(target.arch, target.gpu) && isOlder(result_.gpu, target.gpu))
        result_.gpu = target.gpu;
    }
    setOtherArchs(result_, std::move(archs));
  }

  /// nvcc preprocesses device code with the host compiler, so that compiler's macros and paths count.
  void readHostFlags(const std::vector<std::string>& arguments) {
    if (!splitsLists_) return read(arguments);
    splitsLists_ = false;
    std::swap(result_.flags, hostFlags_);
    read(arguments);
    std::swap(result_.flags, hostFlags_);
    splitsLists_ = true;
  }

  void readResponseFile(StringRef name) {
    const std::string path = absolutePath(name, directory_);
    if (++depth_ > kMaxResponseFileDepth) throw InputError("response file {} includes itself", path);
    // A device or a pipe might never end.
    if (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path))
      throw InputError("response file {} is not a regular file", path);
    result_.responseFiles.push_back(path);
    read(splitCommand(readTextFile(path)));
    --depth_;
  }

  std::string directory_;
  bool splitsLists_;
  bool relocatable_ = false;
  bool optimizesDevice_ = false;
  unsigned depth_ = 0;
  std::string arch_;  ///< Of nvcc's -arch, the last counts.
  std::string gpu_;
  std::vector<Target> targets_;
  std::vector<std::string> hostFlags_;
  CompilerFlags result_;
};

bool isForClang(std::span<const std::string> arguments) {
  const StringRef compiler = cudaCompilerOf(arguments);
  if (!compiler.empty()) return llvm::sys::path::filename(compiler).contains("clang");
  return llvm::any_of(arguments, [](StringRef argument) {
    return argument.starts_with("--cuda-gpu-arch") || argument.starts_with("--offload-arch");
  });
}

}  // namespace

void CompilerFlags::append(const CompilerFlags& later) {
  llvm::append_range(flags, later.flags);
  llvm::append_range(responseFiles, later.responseFiles);
  const Toolchain& more = later.toolchain;
  if (!later.arch.empty() || !more.otherArchs.empty())
    std::tie(arch, gpu, toolchain.otherArchs) = std::tie(later.arch, later.gpu, more.otherArchs);
  if (!later.cudaPath.empty()) cudaPath = later.cudaPath;
  if (more.compiler != CudaCompiler::Nvcc) toolchain.compiler = more.compiler;
  if (!more.hostCompiler.empty()) toolchain.hostCompiler = more.hostCompiler;
  for (const auto& [name, value] : more.hostMacros) toolchain.hostMacros[name] = value;
  llvm::append_range(toolchain.unreadFlags, more.unreadFlags);
}

CompilerFlags translateFlags(std::span<const std::string> arguments, const std::string& directory) {
  FlagTranslator translator(directory, isForClang(arguments));
  translator.read(arguments);
  CompilerFlags result = translator.finish();
  if (result.cudaPath.empty()) result.cudaPath = toolkitOfNvcc(cudaCompilerOf(arguments));
  return result;
}

CompilerFlags withFlagsOfEnvironment(const CompilerFlags& build, const std::string& directory) {
  if (build.toolchain.compiler != CudaCompiler::Nvcc) return build;
  const auto valueOf = [](const char* variable) { return llvm::sys::Process::GetEnv(variable).value_or(""); };
  CompilerFlags all = translateFlags(std::array{"-ccbin=" + valueOf("NVCC_CCBIN")}, directory);
  std::vector<std::string> archs;
  for (const CompilerFlags& part :
       {translateFlags(splitCommand(valueOf("NVCC_PREPEND_FLAGS")), directory), build,
        translateFlags(splitCommand(valueOf("NVCC_APPEND_FLAGS")), directory)}) {
    all.append(part);
    if (!part.arch.empty()) archs.push_back(part.arch);
    llvm::append_range(archs, part.toolchain.otherArchs);
  }
  if (!build.arch.empty()) std::tie(all.arch, all.gpu) = std::tie(build.arch, build.gpu);
  setOtherArchs(all, std::move(archs));
  return all;
}

std::optional<std::string> parseArch(std::string_view name) {
  StringRef rest = name;
  if (!rest.consume_front("sm_") && !rest.consume_front("compute_") && !rest.consume_front("lto_"))
    return std::nullopt;
  unsigned number = 0;
  if (rest.consumeInteger(10, number) || number < 20 || number > 999) return std::nullopt;
  if (!rest.empty() && rest != "a" && rest != "f") return std::nullopt;
  return fmt::format("sm_{}{}", number, rest.str());
}

std::vector<std::string> splitCommand(std::string_view command) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  return {words.begin(), words.end()};
}

std::string_view cudaCompilerOf(std::span<const std::string> arguments) {
  for (const std::string& argument : arguments) {
    if (argument.starts_with('-')) break;
    const StringRef name = llvm::sys::path::filename(argument);
    if (!name.ends_with(".cu") && (name.contains("nvcc") || name.contains("clang"))) return argument;
  }
  return {};
}

}  // namespace smemlint::project
