#include "include_prescan.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include "../file_system.h"
#include "../nvcc_dialect.h"
#include "smemlint/parse/source_map.h"
#include "smemlint/support/files.h"

namespace smemlint::parse {
namespace {

using namespace clang;

// The headers worth precompiling. Small ones are cheaper to parse each time.
constexpr const char* kLibraries =
    R"(^((cooperative_groups|cub|cuda|thrust|torch|ATen|c10)/.*|)"
    R"((cooperative_groups|cublas_v2|cublasLt|cudnn|cufft|cusparse|cuda_(bf16|fp[0-9]+|pipeline)|curand_kernel|mma)\.h|)"
    R"(array|atomic|chrono|complex|deque|filesystem|[fs]stream|functional|future|iomanip|iostream|iterator|list|map|memory|)"
    R"(mutex|numeric|optional|ostream|queue|random|regex|set|stdexcept|string|string_view|thread|tuple|unordered_(map|set)|)"
    R"(variant|vector)$)";

/// The least header text worth precompiling: about 0.1 s of parsing.
constexpr std::size_t kMinPrefixBytes = std::size_t{256} << 10U;

/// Collects the library headers to precompile. Stops at one that is unsafe to move to the top of the file:
/// inside braces, or after `#pragma pack` or `push_macro`.
class LibraryIncludeCollector : public PPCallbacks {
 public:
  LibraryIncludeCollector(std::set<std::string>& libraries, Preprocessor& preprocessor)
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

  void PragmaDirective(SourceLocation where, PragmaIntroducerKind) override {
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

/// Records each included file under the main-file offset of the #include that leads to it.
class IncludeWatcher : public PPCallbacks {
 public:
  using FilesByOffset = std::multimap<unsigned, FileID>;

  IncludeWatcher(FilesByOffset& readings, const SourceManager& sources)
      : readings_(readings), sources_(sources) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind,
                        FileID previous, SourceLocation) override {
    if (reason != LexedFileChangeReason::EnterFile || file == sources_.getMainFileID() ||
        !sources_.getFileEntryRefForID(file))
      return;
    if (previous == sources_.getMainFileID()) offset_ = sources_.getFileOffset(sources_.getIncludeLoc(file));
    readings_.emplace(offset_, file);
  }

 private:
  FilesByOffset& readings_;
  const SourceManager& sources_;
  unsigned offset_ = 0;
};

/// The start and end offsets of the #include lines that the main file begins with.
std::vector<std::pair<unsigned, unsigned>> leadingIncludes(const SourceManager& sources,
                                                           const LangOptions& language) {
  Lexer lexer(sources.getMainFileID(), sources.getBufferOrFake(sources.getMainFileID()), sources, language);
  std::vector<std::pair<unsigned, unsigned>> lines;
  Token token;
  for (lexer.LexFromRawLexer(token); token.is(tok::hash);) {
    const unsigned begin = sources.getFileOffset(token.getLocation());
    lexer.LexFromRawLexer(token);
    if (token.isNot(tok::raw_identifier) || token.getRawIdentifier() != "include" || token.isAtStartOfLine())
      break;
    lines.emplace_back(begin, begin);
    for (; token.isNot(tok::eof) && !token.isAtStartOfLine(); lexer.LexFromRawLexer(token))
      lines.back().second = sources.getFileOffset(token.getEndLoc());
  }
  return lines;
}

std::vector<IncludePrefix> findPrefixes(const Preprocessor& preprocessor,
                                        const IncludeWatcher::FilesByOffset& readings) {
  const SourceManager& sources = preprocessor.getSourceManager();
  std::vector<IncludePrefix> prefixes;
  IncludePrefix prefix;
  std::size_t bytes = 0;
  auto next = readings.begin();
  for (const auto [begin, end] : leadingIncludes(sources, preprocessor.getLangOpts())) {
    prefix.starts[prefix.text.size()] = begin;
    prefix.text += sources.getBufferData(sources.getMainFileID()).slice(begin, end).str() + '\n';
    for (; next != readings.end() && next->first <= end; ++next) {
      const StringRef text = sources.getBufferData(next->second);
      prefix.digests[canonicalPath(absolutePath(sources, *sources.getFileEntryRefForID(next->second)))] =
          llvm::xxh3_64bits(text);
      bytes += text.size();
    }
    if (bytes < kMinPrefixBytes) continue;
    prefixes.push_back(prefix);
    bytes = 0;
  }
  return prefixes;
}

/// Drops the slow forced include of prelude.cuh, and defines only those of its macros that #if lines often
/// test.
PreprocessorOptions withoutPrelude(PreprocessorOptions macros, unsigned cudaVersion) {
  std::erase(macros.Includes, kPrelude);
  const std::string version = std::to_string(cudaVersion);
  for (const std::string& macro : {"CUDA_VERSION=" + version, "CUDART_VERSION=" + version})
    macros.addMacroDef(macro);
  for (const char* macro : {"__NVCC__", "__CUDACC__", kPreludeEnd}) macros.addMacroDef(macro);
  macros.addMacroUndef("__CUDA__");
  return macros;
}

HeaderSearchOptions withoutSystemFolders(HeaderSearchOptions folders) {
  std::erase_if(folders.UserEntries, [](const HeaderSearchOptions::Entry& folder) {
    return folder.Group != frontend::Quoted && folder.Group != frontend::Angled;
  });
  folders.UseBuiltinIncludes = folders.UseStandardSystemIncludes = folders.UseStandardCXXIncludes = false;
  return folders;
}

}  // namespace

PrescanResult prescanIncludes(CompilerInstance& compiler, const ParseOptions& options, unsigned cudaVersion) {
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), compiler.getDiagnosticOpts(),
                                new IgnoringDiagConsumer);
  FileManager files(compiler.getFileSystemOpts(), compiler.getVirtualFileSystemPtr());
  const OptionalFileEntryRef file = files.getOptionalFileRef(options.file);
  if (!file) return {};
  SourceManager sources(diagnostics, files);
  sources.setMainFileID(sources.createFileID(*file, {}, SrcMgr::C_User));
  const HeaderSearchOptions folders = withoutSystemFolders(compiler.getHeaderSearchOpts());
  const PreprocessorOptions macros = withoutPrelude(compiler.getPreprocessorOpts(), cudaVersion);
  HeaderSearch headers(folders, sources, diagnostics, compiler.getLangOpts(), &compiler.getTarget());
  ApplyHeaderSearchOptions(headers, folders, compiler.getLangOpts(), compiler.getTarget().getTriple());
  Preprocessor preprocessor(macros, diagnostics, compiler.getLangOpts(), sources, headers, compiler);
  preprocessor.Initialize(compiler.getTarget(), compiler.getAuxTarget());
  InitializePreprocessor(preprocessor, macros, compiler.getPCHContainerReader(), compiler.getFrontendOpts(),
                         compiler.getCodeGenOpts());

  PrescanResult found;
  IncludeWatcher::FilesByOffset readings;
  preprocessor.addPPCallbacks(std::make_unique<LibraryIncludeCollector>(found.libraries, preprocessor));
  preprocessor.addPPCallbacks(std::make_unique<IncludeWatcher>(readings, sources));
  poseAsBuildCompiler(options, cudaVersion, preprocessor);
  preprocessor.IgnorePragmas();
  preprocessor.SetMacroExpansionOnlyInDirectives();
  preprocessor.EnterMainSourceFile();
  preprocessor.LexTokensUntilEOF();
  found.prefixes = findPrefixes(preprocessor, readings);
  return found;
}

}  // namespace smemlint::parse
