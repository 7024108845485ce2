#include <clang/Lex/Preprocessor.h>

#include "nvcc_dialect.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// A macro that is defined while the build compiler's macros are in force.
constexpr const char* kPosing = "__SMEMLINT_POSING__";

/// The GCC version if the build names none. All of CUDA 12 and 13 support it.
constexpr unsigned kAssumedGcc = 12;

/// The macros in which the build's compiler differs from Clang, per `nvcc -dryrun` and `gcc -dM -E`.
Macros macrosOfBuildCompiler(const ParseOptions& options, unsigned cudaVersion) {
  const Toolchain& toolchain = options.toolchain;
  Macros macros = toolchain.hostMacros;
  const auto undefine = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) macros.try_emplace(name);
  };
  const bool isNvrtc = toolchain.compiler == CudaCompiler::Nvrtc;
  if (toolchain.compiler == CudaCompiler::Clang) {
    macros["__CUDA__"] = "1";
    undefine({"__NVCC__", "__CUDACC_VER_MAJOR__", "__CUDACC_VER_MINOR__", "__CUDACC_VER_BUILD__",
              "__CUDA_API_VER_MAJOR__", "__CUDA_API_VER_MINOR__", "__CUDA_ARCH_LIST__"});
  } else {
    if (cudaVersion >= 11050) macros["__NVCC_DIAG_PRAGMA_SUPPORT__"] = "1";
    if (cudaVersion >= 12080) macros["__CUDACC_DEVICE_ATOMIC_BUILTINS__"] = "1";
    if (!options.forHost && !isNvrtc) macros["CUDA_DOUBLE_MATH_FUNCTIONS"] = "1";
    undefine({"__NVPTX__", "__PTX__", "__CLANG_RDC__", "__USE_FAST_MATH__", "__CUDA_PREC_DIV"});
  }
  const bool hasGcc =
      toolchain.compiler == CudaCompiler::Nvcc && !StringRef(toolchain.hostCompiler).contains("clang");
  if (hasGcc) {
    const unsigned named = namedGccVersion(toolchain);
    macros["__GNUC__"] = macros["__GNUG__"] = std::to_string(named != 0 ? named : kAssumedGcc);
  }
  if (hasGcc || isNvrtc)
    undefine({"__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__", "__llvm__"});
  if (isNvrtc) {
    macros["__CUDACC_RTC__"] = macros["__CUDACC_RTC_BUILTIN_VECTOR_TYPES__"] = "1";
    undefine({"__NVCC__", "__GNUC__", "__GNUG__", "__linux__", "__unix__", "__x86_64__", "__STRICT_ANSI__"});
  } else if (llvm::none_of(options.flags, [](StringRef flag) { return flag.starts_with("-std=c++"); })) {
    // Without -std, the compilers default to the GNU dialect.
    macros["linux"] = macros["unix"] = "1";
    undefine({"__STRICT_ANSI__"});
  }
  for (StringRef flag : options.flags) {
    if (flag.consume_front("-D") || flag.consume_front("-U")) macros.erase(flag.split('=').first.str());
  }
  macros[kPosing] = "1";
  return macros;
}

/// Swaps macro definitions between user files and system headers. The inactive definition is kept under a
/// spare name, so that it survives in a precompiled header.
class MacroSwapper final : public PPCallbacks {
 public:
  MacroSwapper(Macros macros, Preprocessor& preprocessor)
      : macros_(std::move(macros)), preprocessor_(preprocessor) {}

  void FileChanged(SourceLocation where, FileChangeReason, SrcMgr::CharacteristicKind kind, FileID) override {
    if (!preprocessor_.isMacroDefined(kPreludeEnd)) return;
    const SourceManager& sources = preprocessor_.getSourceManager();
    const bool isUsers = kind == SrcMgr::C_User && sources.getFileEntryRefForID(sources.getFileID(where));
    if (isUsers == preprocessor_.isMacroDefined(kPosing)) return;
    if (isUsers && !preprocessor_.isMacroDefined(spareOf(kPosing)->getName())) defineSpares(where);
    for (const std::string& name : llvm::make_first_range(macros_)) {
      IdentifierInfo* own = preprocessor_.getIdentifierInfo(name);
      IdentifierInfo* spare = spareOf(name);
      MacroInfo* inForce = preprocessor_.getMacroInfo(own);
      assign(own, preprocessor_.getMacroInfo(spare), where);
      assign(spare, inForce, where);
    }
  }

 private:
  IdentifierInfo* spareOf(const std::string& name) {
    return preprocessor_.getIdentifierInfo("__smemlint_spare_" + name);
  }

  void defineSpares(SourceLocation where) {
    for (const auto& [name, value] : macros_) {
      if (value.empty()) continue;
      Token number;
      number.startToken();
      number.setKind(tok::numeric_constant);
      preprocessor_.CreateString(value, number);
      MacroInfo* macro = preprocessor_.AllocateMacroInfo(number.getLocation());
      macro->setDefinitionEndLoc(number.getLocation());
      macro->setTokens(number, preprocessor_.getPreprocessorAllocator());
      assign(spareOf(name), macro, where);
    }
  }

  /// A null `macro` undefines `name`.
  void assign(IdentifierInfo* name, MacroInfo* macro, SourceLocation where) {
    if (macro != nullptr)
      preprocessor_.appendDefMacroDirective(name, macro, where);
    else if (preprocessor_.isMacroDefined(name))
      preprocessor_.appendMacroDirective(
          name, new (preprocessor_.getPreprocessorAllocator()) UndefMacroDirective(where));
  }

  Macros macros_;
  Preprocessor& preprocessor_;
};

}  // namespace

unsigned namedGccVersion(const Toolchain& toolchain) {
  const StringRef name = toolchain.hostCompiler;
  unsigned version = 0;
  if (!name.contains("clang")) name.rsplit('-').second.consumeInteger(10, version);
  return version;
}

void poseAsBuildCompiler(const ParseOptions& options, unsigned cudaVersion, Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(
      std::make_unique<MacroSwapper>(macrosOfBuildCompiler(options, cudaVersion), preprocessor));
}

}  // namespace smemlint::parse
