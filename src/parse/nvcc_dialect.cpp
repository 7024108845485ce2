#include "nvcc_dialect.h"

#include <clang/Frontend/CompilerInstance.h>

#include "compiler_macros.h"
#include "open_macros.h"
#include "pragma_macros.h"
#include "preprocessor_recorder.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::parse {
namespace {

using llvm::StringRef;

/// Replaces one character of the source.
using Patch = llvm::function_ref<void(const char*, char)>;

/// `tokens` run from a `<<` to the end of its statement.
void joinChevrons(const Tokens& tokens, Patch patch) {
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const bool opens = i == 0 && tokens[i] == "<<" && tokens[i + 1] == "<";
    const bool closes = tokens[i] == ">>" && tokens[i + 1] == ">" && tokens[i + 2] == "(";
    if ((!opens && !closes) || *tokens[i].end() != ' ') continue;
    patch(tokens[i].end(), tokens[i + 1].front());
    patch(tokens[i + 1].begin(), ' ');
  }
}

/// `tokens` run from an `asm` to the end of its statement.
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

}  // namespace

/// Every file is read through this, so it lexes only the statements that may need it.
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

void readAsNvcc(clang::CompilerInstance& compiler, const ParseOptions& options, const CommandLine& command,
                PreprocessorRecord& record) {
  // Only with this option does Clang cast a pointer to a smaller integer. Set so late, it changes no keyword
  // or macro.
  compiler.getLangOpts().MicrosoftExt = true;
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  recordInto(record, preprocessor);
  traceOpenMacros(record.variants, options, preprocessor);
  poseAsBuildCompiler(options, command.cudaVersion, preprocessor);
  dropPragmaMacros(preprocessor);
}

}  // namespace smemlint::parse
