#include "nvcc_dialect.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>

#include "missing_members.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::parse {
namespace {

using namespace clang;

/// Replaces one character of the source.
using Patch = llvm::function_ref<void(const char*, char)>;

/// Turns `<< <` and `>> >` into launch chevrons. `tokens` run from a `<<` to the end of the statement.
void joinChevrons(const Tokens& tokens, Patch patch) {
  // `operator<< <T>(...)` has no closing chevron.
  if (llvm::none_of(tokens, [](StringRef token) { return token.starts_with(">>"); })) return;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const bool opens = i == 0 && tokens[i] == "<<" && tokens[i + 1] == "<";
    const bool closes = tokens[i] == ">>" && tokens[i + 1] == ">" && tokens[i + 2] == "(";
    if ((!opens && !closes) || *tokens[i].end() != ' ') continue;
    patch(tokens[i].end(), tokens[i + 1].front());
    patch(tokens[i + 1].begin(), ' ');
  }
}

/// Adds missing commas and replaces the constraint "C", in the tokens of one `asm` statement.
void mendOperands(const Tokens& tokens, Patch patch) {
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const StringRef next = tokens[i + 1];
    const StringRef gap(tokens[i].end(), next.begin() - tokens[i].end());
    const StringRef blank = gap.ends_with(' ') ? gap.take_back() : gap.take_front();
    if (tokens[i] == ")" && next.starts_with('"') && tokens[i + 2] == "(" && blank == " ")
      patch(blank.begin(), ',');
    // No other operand can have the constraint "X", since nvcc lacks it.
    if (tokens[i] == "\"C\"" && next == "(") patch(tokens[i].begin() + 1, 'X');
  }
}

/// Empties macros like `#define UNROLL #pragma unroll`, which only nvcc's second preprocessing pass accepts.
struct PragmaMacroDropper final : PPCallbacks {
  explicit PragmaMacroDropper(Preprocessor& preprocessor) : preprocessor(preprocessor) {}

  void MacroDefined(const Token& name, const MacroDirective* macro) override {
    const ArrayRef<Token> body = macro->getMacroInfo()->tokens();
    if (body.size() > 1 && body[0].is(tok::hash) && preprocessor.getSpelling(body[1]) == "pragma")
      preprocessor.appendDefMacroDirective(name.getIdentifierInfo(),
                                           preprocessor.AllocateMacroInfo(name.getLocation()));
  }

  Preprocessor& preprocessor;
};

/// A folder that was worked out may have to be searched after the system's, but holds the user's own code.
void ownLateFolders(HeaderSearch& search, const ParseOptions& options) {
  for (DirectoryLookup& folder : search.search_dir_range()) {
    const auto flag = llvm::find(options.flags, folder.getName());
    if (flag != options.flags.begin() && flag != options.flags.end() && flag[-1] == "-idirafter")
      folder = {*folder.getDirRef(), SrcMgr::C_User, /*isFramework=*/false};
  }
}

}  // namespace

/// Runs on every file, so lexes only the statements that contain `<<` or `asm`.
std::optional<std::string> respell(StringRef source) {
  std::optional<std::string> text;
  const auto patch = [&](const char* place, char character) {
    (text ? *text : text.emplace(source))[place - source.begin()] = character;
  };
  for (std::size_t at = 0; (at = source.find("<<", at)) != StringRef::npos; at += 2) {
    if (source.substr(at + 2).ltrim(' ').starts_with('<') &&
        !source.take_front(at).rtrim().ends_with("operator"))
      joinChevrons(tokensOf(source.substr(at), ";"), patch);
  }
  for (std::size_t at = 0; (at = source.find("asm", at)) != StringRef::npos; ++at) {
    const StringRef rest = source.substr(at + std::strlen("asm")).ltrim("_ \t\r\n\\");
    if (rest.starts_with('(') || rest.starts_with("volatile")) mendOperands(tokensOf(rest, ";"), patch);
  }
  return text;
}

void readAsNvcc(CompilerInstance& compiler, const ParseOptions& options, const CommandLine& command,
                PreprocessorRecord& record, const TokenRepairs* repairs) {
  Preprocessor& preprocessor = compiler.getPreprocessor();
  ownLateFolders(preprocessor.getHeaderSearchInfo(), options);
  recordInto(record, preprocessor);
  watchOtherBuilds(record.variants, options, preprocessor);
  poseAsBuildCompiler(options, command.cudaVersion, preprocessor);
  preprocessor.addPPCallbacks(std::make_unique<PragmaMacroDropper>(preprocessor));
  preprocessor.setTokenWatcher(
      [&preprocessor, repairs, members = MissingMembers(compiler)](const Token& token) mutable {
        members.read(token);
        if (repairs != nullptr) repairs->insertAfter(token, preprocessor);
      });
}

}  // namespace smemlint::parse
