#include "smemlint/driver/compiler_flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/toolkit.h"

namespace smemlint::driver {
namespace {

using llvm::StringRef;

enum class Meaning : std::uint8_t {
  Define,
  Path,
  Standard,
  Arch,
  Gpu,
  CudaPath,
  Relocatable,
  DefaultStream,
  HostFlags,
  ResponseFile,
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
    {"-iquote", "", Meaning::Path, true},
    {"-idirafter", "", Meaning::Path, true},
    {"-include", "--pre-include", Meaning::Path},
    {"-std", "--std", Meaning::Standard},
    {"-arch", "--gpu-architecture", Meaning::Arch},
    {"-gencode", "--generate-code", Meaning::Arch},
    {"-code", "--gpu-code", Meaning::Gpu},
    {"--offload-arch", "--cuda-gpu-arch", Meaning::Arch},
    {"--cuda-path", "", Meaning::CudaPath},
    {"-rdc", "--relocatable-device-code", Meaning::Relocatable},
    {"-default-stream", "--default-stream", Meaning::DefaultStream},
    {"-Xcompiler", "--compiler-options", Meaning::HostFlags},
    {"-optf", "--options-file", Meaning::ResponseFile},
    // The values of these may look like flags of ours.
    {"-Xptxas", "--ptxas-options", Meaning::Dropped},
    {"-Xlinker", "--linker-options", Meaning::Dropped},
    {"-Xnvlink", "--nvlink-options", Meaning::Dropped},
    {"-Xarchive", "--archive-options", Meaning::Dropped},
    {"-Xcudafe", "-Xfatbin", Meaning::Dropped},
    {"-Xcuda-ptxas", "-Xcuda-fatbinary", Meaning::Dropped},
    {"-Xclang", "-mllvm", Meaning::Dropped},
    {"-Xarch_host", "-Xassembler", Meaning::Dropped},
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
};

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

std::string newestIn(StringRef list) {
  std::string newest;
  for (const StringRef word : llvm::split(list, ',')) {
    const auto arch = parseArch(word.trim("\"[]\\"));
    if (arch && archRank(*arch) > archRank(newest)) newest = *arch;
  }
  return newest;
}

class Translator {
 public:
  Translator(std::string directory, bool splitsLists)
      : directory_(std::move(directory)), splitsLists_(splitsLists) {}

  void read(std::span<const std::string> arguments) {
    while (!arguments.empty()) {
      const StringRef argument = arguments.front();
      arguments = arguments.subspan(1);
      if (argument.starts_with("@")) {
        readResponseFile(argument.drop_front());
      } else if (!readSwitch(argument)) {
        readValueFlag(argument, arguments);
      }
    }
  }

  CompilerFlags finish() {
    if (relocatable_) result_.flags.insert(result_.flags.end(), {"-fgpu-rdc", "-D__CUDACC_RDC__"});
    return std::move(result_);
  }

 private:
  bool readSwitch(StringRef argument) {
    if (llvm::is_contained({"-dc", "--device-c", "-fgpu-rdc", "-fcuda-rdc", "-fno-gpu-rdc"}, argument)) {
      relocatable_ = argument != "-fno-gpu-rdc";
      return true;
    }
    for (const Switch& flag : kSwitches) {
      if (argument != flag.name && argument != flag.longName) continue;
      result_.flags.push_back("-D" + flag.macro.str());
      return true;
    }
    return false;
  }

  void readValueFlag(StringRef argument, std::span<const std::string>& rest) {
    if (!argument.starts_with("-")) return;
    const auto [name, attached] = argument.split('=');
    for (const ValueFlag& flag : kValueFlags) {
      const bool named = name == flag.name || name == flag.longName;
      if (named && name != argument) return apply(flag, attached);
      if (named && !rest.empty()) return apply(flag, std::exchange(rest, rest.subspan(1)).front());
      if (!named && flag.joins && argument.starts_with(flag.name)) {
        return apply(flag, argument.drop_front(flag.name.size()));
      }
    }
  }

  void apply(const ValueFlag& flag, StringRef value) {
    if (value.empty()) return;
    switch (flag.meaning) {
      case Meaning::Define: return addMacros(flag.name, value);
      case Meaning::Path:
        for (const std::string& path : items(value)) addPath(flag.name, path);
        return;
      case Meaning::Standard:
        if (value.contains("++")) result_.flags.push_back("-std=" + value.str());
        return;
      case Meaning::Arch: return addArchs(value);
      case Meaning::Gpu: result_.gpu = newestIn(value); return;
      case Meaning::CudaPath: result_.cudaPath = absolutePath(value, directory_); return;
      case Meaning::Relocatable: relocatable_ = value == "true"; return;
      case Meaning::DefaultStream:
        if (value == "per-thread") result_.flags.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
        return;
      case Meaning::HostFlags: return readHostFlags(value);
      case Meaning::ResponseFile:
        for (const std::string& path : items(value)) readResponseFile(path);
        return;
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
    if (flag == "-include") {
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

  /// One parse sees one architecture. The newest one takes the most code paths that are specific to a GPU.
  void addArchs(StringRef value) {
    // The preprocessor sees the virtual architecture of -gencode, and the limits are those of its code.
    const auto part = [&](StringRef own, StringRef other) {
      return value.split(own).second.split(other).first;
    };
    const std::string arch = newestIn(value.contains("arch=") ? part("arch=", "code=") : value);
    const std::string gpu = newestIn(part("code=", "arch="));
    if (archRank(arch) > archRank(result_.arch)) {
      // A -code may come before its -arch.
      if (!result_.arch.empty()) result_.gpu.clear();
      result_.arch = arch;
    }
    if (arch == result_.arch && archRank(gpu) > std::max(archRank(arch), archRank(result_.gpu)))
      result_.gpu = gpu;
  }

  /// nvcc preprocesses device code with the host compiler, so that compiler's macros and paths count.
  void readHostFlags(StringRef value) {
    if (value.starts_with("\"") && value.ends_with("\""))
      value = value.drop_front().drop_back(value.size() > 1);
    const bool outer = std::exchange(splitsLists_, false);
    read(splitCommand(llvm::join(splitList(value), " ")));
    splitsLists_ = outer;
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
  unsigned depth_ = 0;
  CompilerFlags result_;
};

bool isForClang(std::span<const std::string> arguments) {
  const StringRef compiler = cudaCompilerOf(arguments);
  if (!compiler.empty()) return llvm::sys::path::filename(compiler).contains("clang");
  return llvm::any_of(arguments, [](StringRef argument) {
    return argument.starts_with("--cuda-gpu-arch") || argument.starts_with("--offload-arch");
  });
}

/// The toolkit that an nvcc belongs to, if it is on this machine.
std::string toolkitOf(StringRef compiler) {
  if (!llvm::sys::path::is_absolute(compiler) || llvm::sys::path::filename(compiler) != "nvcc") return {};
  const std::string root = llvm::sys::path::parent_path(llvm::sys::path::parent_path(compiler)).str();
  const auto hasRuntime = [](const std::string& folder) {
    return llvm::sys::fs::exists(folder + "/cuda_runtime.h");
  };
  // A distribution's /usr/bin/nvcc has no folder of its own.
  return root != "/usr" && llvm::any_of(toolkitHeaderFolders(root), hasRuntime) ? root : "";
}

}  // namespace

void CompilerFlags::append(const CompilerFlags& later) {
  llvm::append_range(flags, later.flags);
  llvm::append_range(responseFiles, later.responseFiles);
  if (!later.arch.empty()) std::tie(arch, gpu) = std::tie(later.arch, later.gpu);
  if (!later.cudaPath.empty()) cudaPath = later.cudaPath;
}

CompilerFlags translateFlags(std::span<const std::string> arguments, const std::string& directory) {
  Translator translator(directory, !isForClang(arguments));
  translator.read(arguments);
  CompilerFlags result = translator.finish();
  if (result.cudaPath.empty()) result.cudaPath = toolkitOf(cudaCompilerOf(arguments));
  return result;
}

std::optional<std::string> parseArch(std::string_view name) {
  StringRef rest = name;
  if (!rest.consume_front("sm_") && !rest.consume_front("compute_")) return std::nullopt;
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

}  // namespace smemlint::driver
