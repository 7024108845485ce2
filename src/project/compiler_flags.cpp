#include "smemlint/project/compiler_flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <utility>

#include "smemlint/model/parse_options.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/toolkit.h"

namespace smemlint::project {
namespace {

using llvm::StringRef;

/// The macros set by flags that match `pattern`: NAME=VALUE defines one, and NAME undefines it.
struct FlagMacros {
  const char* pattern;
  StringRef macros;
};

constexpr FlagMacros kEffects[] = {
    {"-fopenmp(=.*)?", "_OPENMP=201511 _REENTRANT=1"},
    {"-fno-openmp", "_OPENMP"},
    {"-fopenacc", "_OPENACC=201711 _REENTRANT=1"},
    {"-pthread", "_REENTRANT=1"},
    {"-O0", "__OPTIMIZE__ __OPTIMIZE_SIZE__ __NO_INLINE__=1"},
    {"-O([1-9g]|fast)?", "__OPTIMIZE__=1 __OPTIMIZE_SIZE__ __NO_INLINE__"},
    {"-O[sz]", "__OPTIMIZE__=1 __OPTIMIZE_SIZE__=1 __NO_INLINE__"},
    {"-ffast-math|-Ofast", "__FAST_MATH__=1"},
    {"-fno-fast-math", "__FAST_MATH__"},
    {"-fno-exceptions|-noeh|--no-exceptions", "__EXCEPTIONS __cpp_exceptions"},
    {"-fexceptions", "__EXCEPTIONS=1 __cpp_exceptions=199711L"},
    {"-fno-rtti", "__GXX_RTTI __cpp_rtti"},
    {"-frtti", "__GXX_RTTI=1 __cpp_rtti=199711L"},
    {"-fsanitize=(.*,)?address(,.*)?", "__SANITIZE_ADDRESS__=1"},
    {"-fsanitize=(.*,)?thread(,.*)?", "__SANITIZE_THREAD__=1"},
};

bool matches(StringRef flag, const char* pattern) {
  return llvm::Regex("^(" + std::string(pattern) + ")$").match(flag);
}

/// The extensions of x86 that a flag turns on or off.
llvm::StringMap<bool> featuresOf(StringRef flag) {
  llvm::StringMap<bool> features;
  const auto set = [&](StringRef feature, bool isOn) {
    features[feature] = isOn;
    llvm::X86::updateImpliedFeatures(feature, isOn, features);
  };
  if (flag == "-march=native") {
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      if (feature.getValue()) features[feature.getKey()] = true;
    }
  } else if (flag.consume_front("-march=")) {
    llvm::SmallVector<StringRef> listed;
    if (llvm::X86::parseArchX86(flag) != llvm::X86::CK_None) llvm::X86::getFeaturesForCPU(flag, listed);
    for (const StringRef feature : listed) set(feature, true);
  } else if (matches(flag, "-m(no-)?(s?sse|avx|amx|fma|f16c|bmi|popcnt|lzcnt|aes|pclmul|sha)[-.a-z0-9]*")) {
    flag.consume_front("-m");
    const bool isOn = !flag.consume_front("no-");
    set(flag == "sse4" ? "sse4.2" : flag, isOn);
  }
  return features;
}

/// Updates the predefined macros for a host flag such as -fopenmp or -march.
void applyHostFlag(StringRef flag, Macros& macros) {
  for (const FlagMacros& effect : kEffects) {
    // Test the prefix first, since compiling a regex is slow.
    if (!StringRef(effect.pattern).contains(flag.take_front(2)) || !matches(flag, effect.pattern)) continue;
    for (const StringRef macro : llvm::split(effect.macros, ' '))
      macros[macro.split('=').first.str()] = macro.split('=').second;
  }
  if (!flag.starts_with("-m")) return;
  for (const auto& feature : featuresOf(flag)) {
    std::string name = feature.getKey().upper();
    std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
    macros["__" + name + "__"] = feature.getValue() ? "1" : "";
  }
}

enum class FlagKind : std::uint8_t {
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
  FlagKind kind;
  bool joins = false;
};

constexpr ValueFlag kValueFlags[] = {
    {"-D", "--define-macro", FlagKind::Define, true},
    {"-U", "--undefine-macro", FlagKind::Define, true},
    {"-I", "--include-path", FlagKind::Path, true},
    {"-isystem", "--system-include", FlagKind::Path, true},
    {"-I", "--include-directory", FlagKind::Path},
    {"-iquote", "", FlagKind::Path, true},
    {"-idirafter", "", FlagKind::Path, true},
    {"-include", "--pre-include", FlagKind::Path},
    {"-include", "--include", FlagKind::Path},
    {"-imacros", "--imacros", FlagKind::Path, true},
    {"-std", "--std", FlagKind::Standard},
    {"-arch", "--gpu-architecture", FlagKind::Arch},
    {"-gencode", "--generate-code", FlagKind::MoreArchs},
    {"-code", "--gpu-code", FlagKind::Gpu},
    {"--offload-arch", "--cuda-gpu-arch", FlagKind::MoreArchs},
    {"--no-offload-arch", "--no-cuda-gpu-arch", FlagKind::FewerArchs},
    {"--cuda-path", "", FlagKind::CudaPath},
    {"-rdc", "--relocatable-device-code", FlagKind::Relocatable},
    {"-default-stream", "--default-stream", FlagKind::DefaultStream},
    {"-fgpu-default-stream", "", FlagKind::DefaultStream},
    {"-ccbin", "--compiler-bindir", FlagKind::HostCompiler},
    {"-Xarch_host", "", FlagKind::HostOnlyFlag},
    {"--optimize", "", FlagKind::Optimization},
    {"-dopt", "--dopt", FlagKind::DeviceOptimization},
    {"-ftemplate-depth", "--ftemplate-depth", FlagKind::TemplateDepth},
    {"-iwithprefix", "-iwithprefixbefore", FlagKind::Unread},
    {"-specs", "--specs", FlagKind::Unread},
    {"-Xcompiler", "--compiler-options", FlagKind::HostFlags},
    {"-optf", "--options-file", FlagKind::ResponseFile},
    // Listed so that their values are not read as flags.
    {"-Xptxas", "--ptxas-options", FlagKind::Dropped},
    {"-Xlinker", "--linker-options", FlagKind::Dropped},
    {"-Xnvlink", "--nvlink-options", FlagKind::Dropped},
    {"-Xarchive", "--archive-options", FlagKind::Dropped},
    {"-Xcudafe", "-Xfatbin", FlagKind::Dropped},
    {"-Xcuda-ptxas", "-Xcuda-fatbinary", FlagKind::Dropped},
    {"-Xcicc", "-mllvm", FlagKind::Dropped},
    {"-Xassembler", "", FlagKind::Dropped},
    {"-run-args", "--run-args", FlagKind::Dropped},
    {"-o", "--output-file", FlagKind::Dropped},
};

/// A flag of nvcc without a value, and the macro that it defines.
struct FlagWithoutValue {
  StringRef name;
  StringRef longName;
  StringRef macro;
};

constexpr FlagWithoutValue kSwitches[] = {
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", "__CUDACC_RELAXED_CONSTEXPR__"},
    {"-extended-lambda", "--extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-extended-lambda", "--expt-extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"},
    {"-G", "--device-debug", "__CUDACC_DEBUG__"},
    {"-ewp", "--extensible-whole-program", "__CUDACC_EWP__"},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", "__NV_NO_HOST_COMPILER_CHECK"},
};

/// Flags that forward the next argument to device compilation.
constexpr StringRef kForwarders[] = {"-Xpreprocessor", "-Xclang", "-Xarch_device"};

/// Language flags that pass to Clang unchanged.
constexpr StringRef kLanguageFlags[] = {"-funsigned-char",    "-fsigned-char", "-fno-signed-char",
                                        "-fno-unsigned-char", "-fshort-wchar", "-fchar8_t",
                                        "-fno-char8_t"};

/// Flags that can change the code, but that the parse ignores.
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

/// Splits an nvcc list at commas that are not escaped, quoted or bracketed.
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

/// Splits an nvcc list, then each item as a shell would.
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

/// Stores `archs`, sorted, without the analysed architecture.
void setOtherArchs(CompilerFlags& flags, std::vector<std::string> archs) {
  std::erase(archs, flags.arch.empty() ? ParseOptions().arch : flags.arch);
  std::ranges::sort(archs, {}, [](const std::string& arch) { return std::pair(archRank(arch), arch); });
  archs.erase(llvm::unique(archs), archs.end());
  flags.toolchain.otherArchs = std::move(archs);
}

/// A virtual architecture, which sets the macros, and a real GPU, which sets the limits.
struct GpuTarget {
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
    for (const FlagWithoutValue& flag : kSwitches) {
      if (argument != flag.name && argument != flag.longName) continue;
      result_.flags.push_back("-D" + flag.macro.str());
      return true;
    }
    return false;
  }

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
    switch (flag.kind) {
      case FlagKind::Define: return addMacros(flag.name, value);
      case FlagKind::Path:
        for (const std::string& path : items(value)) addPath(flag.name, unquoted(path).str());
        return;
      case FlagKind::Standard:
        if (value.contains("++")) result_.flags.push_back("-std=" + value.str());
        return;
      case FlagKind::Arch: arch_ = value; return;
      case FlagKind::MoreArchs: return addTargets(value);
      case FlagKind::FewerArchs:
        std::erase_if(targets_,
                      [&](const GpuTarget& target) { return value == "all" || target.arch == value; });
        return;
      case FlagKind::Gpu: gpu_ = newestIn(gpu_ + ',' + value.str()); return;
      case FlagKind::CudaPath: result_.cudaPath = absolutePath(value, directory_); return;
      case FlagKind::Relocatable: relocatable_ = value == "true"; return;
      case FlagKind::DefaultStream:
        if (value == "per-thread") result_.flags.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
        return;
      case FlagKind::HostCompiler: result_.toolchain.hostCompiler = llvm::sys::path::filename(value); return;
      case FlagKind::HostFlags: return readHostFlags(wordsOf(value));
      case FlagKind::HostOnlyFlag:
        if (llvm::is_contained({"-D", "-U", "-I", "-i"}, value.take_front(2)))
          result_.toolchain.unreadFlags.push_back("-Xarch_host " + value.str());
        return;
      case FlagKind::Optimization: return applyHostFlag("-O" + value.str(), result_.toolchain.hostMacros);
      case FlagKind::DeviceOptimization: optimizesDevice_ = true; return;
      case FlagKind::TemplateDepth:
        if (llvm::all_of(value, llvm::isDigit)) result_.flags.push_back("-ftemplate-depth=" + value.str());
        return;
      case FlagKind::ResponseFile:
        for (const std::string& path : items(value)) readResponseFile(path);
        return;
      case FlagKind::Unread: result_.toolchain.unreadFlags.push_back(flag.name.str()); return;
      case FlagKind::Dropped: return;
    }
  }

  [[nodiscard]] std::vector<std::string> items(StringRef value) const {
    return splitsLists_ ? splitList(value) : std::vector{value.str()};
  }

  void addMacros(StringRef flag, StringRef value) {
    std::vector<std::string> macros = items(value);
    // Read -DSIZES=1,2 as one macro, as Clang does.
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

  /// Picks the newest architecture, which enables the most GPU-specific code.
  void chooseTarget() {
    for (const std::string& arch : archsIn(arch_)) targets_.push_back({arch, gpu_});
    std::vector<std::string> archs = archsIn(arch_ == "all"         ? kAllArchs
                                             : arch_ == "all-major" ? kMajorArchs
                                                                    : "");
    for (const GpuTarget& target : targets_) {
      archs.push_back(target.arch);
      if (isOlder(result_.arch, target.arch)) result_.arch = target.arch;
    }
    for (const GpuTarget& target : targets_) {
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
  std::string arch_;  ///< The last -arch.
  std::string gpu_;
  std::vector<GpuTarget> targets_;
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
  if (later.namesArch())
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
