#include "smemlint/parse/source_map.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>

#include "file_system.h"

namespace smemlint::parse {

using namespace clang;

std::string absolutePath(const SourceManager& sources, FileEntryRef file) {
  SmallString<256> path(file.getName());
  sources.getFileManager().makeAbsolutePath(path);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path.str().str();
}

bool SourceMap::isSystem(SourceLocation location) const {
  return location.isInvalid() || sources_.isInSystemHeader(location);
}

std::uint64_t SourceMap::position(SourceLocation location) const {
  location = sources_.getExpansionLoc(location);
  const unsigned inner = sources_.getFileOffset(location);
  // Find the outermost #include. The generated header of precompiled #include lines counts as the main file.
  while (sources_.getIncludeLoc(sources_.getFileID(location)).isValid() &&
         !sources_.getFilename(location).ends_with(kPrefixName))
    location = sources_.getIncludeLoc(sources_.getFileID(location));
  return (std::uint64_t{sources_.getFileOffset(location)} << 24) + inner;
}

SourceRange SourceMap::characters(SourceRange tokens) const {
  const SourceLocation begin = sources_.getFileLoc(tokens.getBegin());
  SourceLocation last = tokens.getEnd();
  while (last.isMacroID()) {
    last = sources_.isMacroArgExpansion(last) ? sources_.getImmediateSpellingLoc(last)
                                              : sources_.getImmediateExpansionRange(last).getEnd();
  }
  if (last.isInvalid() || !sources_.isWrittenInSameFile(begin, last) || last < begin) last = begin;
  return {begin,
          last.getLocWithOffset(static_cast<int>(Lexer::MeasureTokenLength(last, sources_, language_)))};
}

Location SourceMap::locate(SourceRange tokens) {
  if (tokens.getBegin().isInvalid()) return {};
  const SourceRange range = characters(tokens);
  const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
  const unsigned end = begin + text(range).size();
  const auto [path, added] = paths_.try_emplace(file);
  if (const auto entry = sources_.getFileEntryRefForID(file); added && entry)
    path->second = absolutePath(sources_, *entry);
  const auto first = lineAndColumn(file, begin);
  const auto last = std::max(first, lineAndColumn(file, end));
  return {path->second, first.first, first.second, last.first, last.second};
}

std::pair<unsigned, unsigned> SourceMap::lineAndColumn(FileID file, unsigned offset) const {
  if (origins_.empty() || file != sources_.getMainFileID())
    return {sources_.getLineNumber(file, offset), sources_.getColumnNumber(file, offset)};
  const TextOrigin& origin = *std::prev(std::ranges::upper_bound(origins_, offset, {}, &TextOrigin::offset));
  return {origin.line, origin.column + offset - origin.offset};
}

StringRef SourceMap::text(SourceRange characters) const {
  return Lexer::getSourceText(CharSourceRange::getCharRange(characters), sources_, language_);
}

StringRef SourceMap::indent(SourceLocation location) const {
  return Lexer::getIndentationForLine(sources_.getFileLoc(location), sources_);
}

std::string displayName(const NamedDecl& declaration) {
  if (const auto* method = dyn_cast<CXXMethodDecl>(&declaration);
      method != nullptr && method->getParent()->isLambda())
    return "lambda";
  PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream out(name);
  declaration.getNameForDiagnostic(out, policy, /*Qualified=*/isa<CXXMethodDecl>(declaration));
  return name;
}

std::string plainQualifiedName(const NamedDecl& declaration) {
  std::string name = declaration.getNameAsString();
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* named = dyn_cast<NamedDecl>(scope);
    // Omit cooperative groups' version namespace too, which is opened by a using-directive instead of
    // `inline`.
    if (named != nullptr && named->getIdentifier() != nullptr && !scope->isInlineNamespace() &&
        named->getName() != "__v1")
      name.insert(0, named->getName().str() + "::");
  }
  return name;
}

}  // namespace smemlint::parse
