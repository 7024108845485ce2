#include "scout.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include "compiler.h"
#include "stand_ins.h"

namespace smemlint::frontend {
namespace {

using namespace clang;

// A small header costs less to parse than one more combination does to precompile.
constexpr const char* kLibraries =
    R"(^((cooperative_groups|cub|cuda|thrust|torch|ATen|c10)/.*|)"
    R"((cooperative_groups|cublas_v2|cublasLt|cudnn|cufft|cusparse|cuda_(bf16|fp[0-9]+|pipeline)|curand_kernel|mma)\.h|)"
    R"(array|atomic|chrono|complex|deque|filesystem|[fs]stream|functional|future|iomanip|iostream|iterator|list|map|memory|)"
    R"(mutex|numeric|optional|ostream|queue|random|regex|set|stdexcept|string|string_view|thread|tuple|unordered_(map|set)|)"
    R"(variant|vector)$)";

/// It stops at a library whose place matters: within braces, or after a pragma that changes layouts or
/// macros.
class Watcher : public PPCallbacks {
 public:
  Watcher(std::set<std::string>& libraries, Preprocessor& preprocessor)
      : libraries_(libraries), sources_(preprocessor.getSourceManager()) {
    preprocessor.setTokenWatcher([this](const Token& token) {
      if (token.is(tok::l_brace)) ++depth_;
      if (token.is(tok::r_brace)) --depth_;
    });
  }

  bool FileNotFound(StringRef name) override {
    const bool isLibrary = isLibrary_.match(name);
    stopped_ |= isLibrary && depth_ != 0;
    if (isLibrary && !stopped_) libraries_.insert(name.str());
    return true;
  }

  void PragmaDirective(SourceLocation where, PragmaIntroducerKind /*introducer*/) override {
    const auto [file, offset] = sources_.getDecomposedSpellingLoc(where);
    const StringRef line = sources_.getBufferData(file).substr(offset).split('\n').first;
    stopped_ |= sources_.getFileEntryRefForID(file) && (line.contains("pack") || line.contains("_macro"));
  }

 private:
  std::set<std::string>& libraries_;
  const SourceManager& sources_;
  llvm::Regex isLibrary_{kLibraries};
  int depth_ = 0;
  bool stopped_ = false;
};

class Scout : public PreprocessorFrontendAction {
 public:
  std::set<std::string> libraries;

  bool BeginInvocation(CompilerInstance& compiler) override {
    compiler.getFrontendOpts().DisableFree = false;
    std::erase_if(compiler.getHeaderSearchOpts().UserEntries, [](const HeaderSearchOptions::Entry& folder) {
      return folder.Group != clang::frontend::Quoted && folder.Group != clang::frontend::Angled;
    });
    return true;
  }

  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<Watcher>(libraries, preprocessor));
    preprocessor.IgnorePragmas();
    preprocessor.SetMacroExpansionOnlyInDirectives();
    preprocessor.EnterMainSourceFile();
    preprocessor.LexTokensUntilEOF();
  }
};

}  // namespace

std::set<std::string> scoutLibraries(const Options& options, const CommandLine& command) {
  std::vector<std::string> arguments = command.settings;
  // Of what the prelude defines, these are what includes tend to depend on.
  const std::string version = std::to_string(command.cudaVersion);
  arguments.insert(arguments.end(), {"-nostdinc", "-D__NVCC__", "-D__CUDACC__", "-U__CUDA__",
                                     "-DCUDA_VERSION=" + version, "-DCUDART_VERSION=" + version});
  llvm::append_range(arguments, command.inputs);
  IgnoringDiagConsumer diagnostics;
  Scout scout;
  runClang(arguments, makeFileSystem(options), diagnostics, scout);
  return std::move(scout.libraries);
}

}  // namespace smemlint::frontend
