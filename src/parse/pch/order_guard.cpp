#include "order_guard.h"

#include "smemlint/support/files.h"

namespace smemlint::parse {
namespace {

using namespace clang;

class IncludeOrderChecker final : public PPCallbacks {
 public:
  IncludeOrderChecker(IncludeOrderState& order, const ParseOptions& options, const SourceManager& sources)
      : order_(order), options_(options), sources_(sources) {}

  void InclusionDirective(SourceLocation, const Token&, StringRef name, bool, CharSourceRange,
                          OptionalFileEntryRef file, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind) override {
    if (!isOpen()) return;
    if (auto library = order_.awaited.extract(name.str())) order_.confirmed.insert(std::move(library));
    if (file) reveal(hashOfHeader(*file));
  }

  void MacroDefined(const Token& name, const MacroDirective* macro) override {
    checkChange(name, macro->getMacroInfo()->isFunctionLike() ? "(" : "");
  }
  void MacroUndefined(const Token& name, const MacroDefinition&, const MacroDirective*) override {
    checkChange(name, "");
  }

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange, const MacroArgs*) override {
    checkUse(name, macro);
  }
  void Ifdef(SourceLocation, const Token& name, const MacroDefinition& macro) override {
    checkUse(name, macro);
  }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition& macro) override {
    checkUse(name, macro);
  }
  void Defined(const Token& name, const MacroDefinition& macro, SourceRange) override {
    checkUse(name, macro);
  }

 private:
  [[nodiscard]] bool isOpen() const { return !order_.awaited.empty() && !order_.broken; }

  /// Whether a location is in a user file. System headers work in any order.
  [[nodiscard]] bool isUsers(SourceLocation where) const {
    const OptionalFileEntryRef file =
        sources_.getFileEntryRefForID(sources_.getFileID(sources_.getExpansionLoc(where)));
    return file &&
           (!sources_.isInSystemHeader(where) || llvm::any_of(options_.flags, [&](const std::string& folder) {
             return liesUnder(file->getName(), folder);
           }));
  }

  void reveal(std::uint64_t header) {
    if (!order_.unseen.erase(header)) return;
    for (const auto& edge :
         std::ranges::equal_range(order_.validity->includes, header, {}, &PchDependencies::Include::first))
      reveal(edge.second);
  }

  void checkChange(const Token& name, const char* suffix) {
    if (isOpen() && isUsers(name.getLocation()))
      order_.broken = order_.validity->mentions(name.getIdentifierInfo()->getName().str() + suffix);
  }

  void checkUse(const Token& name, const MacroDefinition& macro) {
    if (!isOpen() || !macro || !sources_.isLoadedSourceLocation(macro.getMacroInfo()->getDefinitionLoc()) ||
        !isUsers(name.getLocation()))
      return;
    const OptionalFileEntryRef header =
        sources_.getFileEntryRefForID(sources_.getFileID(macro.getMacroInfo()->getDefinitionLoc()));
    order_.broken = header && order_.unseen.contains(hashOfHeader(*header));
  }

  IncludeOrderState& order_;
  const ParseOptions& options_;
  const SourceManager& sources_;
};

}  // namespace

void guardOrder(IncludeOrderState& order, const ParseOptions& options, Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(
      std::make_unique<IncludeOrderChecker>(order, options, preprocessor.getSourceManager()));
}

}  // namespace smemlint::parse
