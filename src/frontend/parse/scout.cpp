#include "scout.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>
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

class Watcher : public PPCallbacks {
 public:
  Watcher(std::vector<Library>& libraries, const SourceManager& sources)
      : libraries_(libraries), sources_(sources) {}

  bool FileNotFound(StringRef name) override {
    if (seen_.insert(name).second && isLibrary_.match(name))
      libraries_.push_back({name.str(), std::exchange(macros_, {})});
    return true;
  }

  void MacroDefined(const Token& name, const MacroDirective* macro) override {
    note(name, macro->getMacroInfo()->isFunctionLike() ? "(" : "");
  }
  void MacroUndefined(const Token& name, const MacroDefinition& /*macro*/,
                      const MacroDirective* /*directive*/) override {
    note(name, "");
  }

  // It may be one that the library defines, and that the file is not to see yet.
  void Ifdef(SourceLocation /*where*/, const Token& name, const MacroDefinition& macro) override {
    noteTest(name, macro);
  }
  void Ifndef(SourceLocation /*where*/, const Token& name, const MacroDefinition& macro) override {
    noteTest(name, macro);
  }
  void Defined(const Token& name, const MacroDefinition& macro, SourceRange /*range*/) override {
    noteTest(name, macro);
  }

 private:
  void noteTest(const Token& name, const MacroDefinition& macro) {
    if (!macro) note(name, "#");
  }

  void note(const Token& name, const char* suffix) {
    if (sources_.getFileEntryRefForID(sources_.getFileID(name.getLocation())))
      macros_.push_back(name.getIdentifierInfo()->getName().str() + suffix);
  }

  std::vector<Library>& libraries_;
  const SourceManager& sources_;
  llvm::Regex isLibrary_{kLibraries};
  llvm::StringSet<> seen_;
  std::vector<std::string> macros_;
};

class Scout : public PreprocessorFrontendAction {
 public:
  std::vector<Library> libraries;

  bool BeginInvocation(CompilerInstance& compiler) override {
    compiler.getFrontendOpts().DisableFree = false;
    std::erase_if(compiler.getHeaderSearchOpts().UserEntries, [](const HeaderSearchOptions::Entry& folder) {
      return folder.Group != clang::frontend::Quoted && folder.Group != clang::frontend::Angled;
    });
    return true;
  }

  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<Watcher>(libraries, preprocessor.getSourceManager()));
    preprocessor.IgnorePragmas();
    preprocessor.SetMacroExpansionOnlyInDirectives();
    preprocessor.EnterMainSourceFile();
    preprocessor.LexTokensUntilEOF();
  }
};

}  // namespace

std::vector<Library> scoutLibraries(const Options& options, const CommandLine& command) {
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
