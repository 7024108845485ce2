#include "respell.h"
#include "smemlint/parse/tokens.h"

namespace smemlint::parse {
using llvm::StringRef;

std::string respell(StringRef source) {
  const std::vector<StringRef> tokens = tokensOf(source);
  std::string text = source.str();
  const auto at = [&](const char* place) -> char& { return text[place - source.begin()]; };
  bool inLaunch = false;
  bool inAssembly = false;
  for (std::size_t i = 1; i + 2 < tokens.size(); ++i) {
    const StringRef token = tokens[i];
    const StringRef next = tokens[i + 1];
    const StringRef gap(token.end(), next.begin() - token.end());
    const bool opens = token == "<<" && next == "<" && tokens[i - 1] != "operator";
    const bool closes = inLaunch && token == ">>" && next == ">" && tokens[i + 2] == "(";
    if ((opens || closes) && gap.starts_with(' ')) std::swap(at(gap.begin()), at(next.begin()));
    if (inAssembly && token == ")" && next.starts_with('"') && tokens[i + 2] == "(") {
      if (const StringRef blank = gap.ends_with(' ') ? gap.take_back() : gap.take_front(); blank == " ")
        at(blank.begin()) = ',';
    }
    // No other operand can have this constraint, since nvcc lacks it.
    if (inAssembly && token == "\"C\"" && next == "(") at(token.begin() + 1) = 'X';
    inLaunch = (inLaunch || opens || token == "<<<") && token != ";";
    inAssembly = (inAssembly || token == "asm" || token == "__asm__") && token != ";";
  }
  return text;
}

}  // namespace smemlint::parse
