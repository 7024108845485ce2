#include "tracer.h"

#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>

namespace smemlint::frontend {
namespace {

using namespace clang;

class Tracer final : public PPCallbacks {
 public:
  Tracer(Traces& traces, const Preprocessor& preprocessor)
      : traces_(traces), sources_(preprocessor.getSourceManager()) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID /*previous*/, SourceLocation /*where*/) override {
    if (reason == LexedFileChangeReason::EnterFile && kind == SrcMgr::C_User &&
        sources_.getFileEntryRefForID(file))
      traces_.files.push_back(file);
  }

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    note(name);
    if (sources_.isInSystemHeader(name.getLocation())) return;
    const IdentifierInfo* identifier = name.getIdentifierInfo();
    const SourceLocation use = sources_.getExpansionLoc(name.getLocation());
    if (identifier->isStr("__global__")) traces_.kernelMarks.push_back(use);
    // These are how <nv/target> tests for the device.
    if (identifier->getName().starts_with("NV_") && identifier->getName().ends_with("_TARGET"))
      traces_.deviceOnly.emplace_back(use);
    const SourceLocation definition = macro.getMacroInfo()->getDefinitionLoc();
    if (conditionalMacros_.contains(identifier) || sources_.isWrittenInCommandLineFile(definition))
      traces_.configurable.emplace_back(use);
    else if (definition.isValid() && !sources_.isInSystemHeader(definition))
      traces_.macroUses.emplace_back(use, definition);
  }

  void MacroDefined(const Token& name, const MacroDirective* macro) override {
    const IdentifierInfo* identifier = name.getIdentifierInfo();
    if (!open_.empty() && open_.back().guard == identifier && macro->getMacroInfo()->tokens_empty() &&
        macro->getMacroInfo()->isObjectLike())
      open_.back().isConfigurable = false;
    if (llvm::any_of(open_, std::mem_fn(&Group::testsDevice))) deviceMacros_.insert(identifier);
    if (llvm::any_of(open_, std::mem_fn(&Group::isConfigurable))) conditionalMacros_.insert(identifier);
  }

  void Defined(const Token& name, const MacroDefinition& /*macro*/, SourceRange /*range*/) override {
    note(name);
  }

  void If(SourceLocation where, SourceRange /*condition*/, ConditionValueKind /*value*/) override {
    open(where);
  }

  void Ifdef(SourceLocation where, const Token& name, const MacroDefinition& /*macro*/) override {
    note(name);
    open(where);
  }

  void Ifndef(SourceLocation where, const Token& name, const MacroDefinition& macro) override {
    Ifdef(where, name, macro);
    open_.back().guard = name.getIdentifierInfo();
  }

  void Elif(SourceLocation where, SourceRange /*condition*/, ConditionValueKind /*value*/,
            SourceLocation /*start*/) override {
    if (!open_.empty()) open_.back().testsDevice |= testsDevice(where);
  }

  void Endif(SourceLocation where, SourceLocation start) override {
    if (open_.empty()) return;
    const Group group = open_.pop_back_val();
    if (group.testsDevice) traces_.deviceOnly.emplace_back(start, where);
    if (group.isConfigurable) traces_.configurable.emplace_back(start, where);
  }

  void SourceRangeSkipped(SourceRange range, SourceLocation /*end*/) override {
    if (!sources_.isInSystemHeader(range.getBegin())) traces_.skipped.push_back(range);
  }

 private:
  struct Group {
    bool testsDevice;
    bool isConfigurable;
    const IdentifierInfo* guard = nullptr;  ///< What its #ifndef asks for.
  };

  void note(const Token& name) {
    const IdentifierInfo* macro = name.getIdentifierInfo();
    if (macro->getName().starts_with("__CUDA_ARCH") || deviceMacros_.contains(macro))
      latestUse_ = sources_.getExpansionLoc(name.getLocation());
    if (macro->isStr("__clang__") && !sources_.isInSystemHeader(name.getLocation()))
      traces_.clangTests.push_back(sources_.getExpansionLoc(name.getLocation()));
  }

  /// A directive is reported once its condition has been read.
  [[nodiscard]] bool testsDevice(SourceLocation directive) const {
    return latestUse_.isValid() && directive < latestUse_ &&
           sources_.isWrittenInSameFile(directive, latestUse_) && !sources_.isInSystemHeader(directive);
  }

  void open(SourceLocation directive) {
    open_.push_back({testsDevice(directive), !sources_.isInSystemHeader(directive)});
  }

  Traces& traces_;
  const SourceManager& sources_;
  llvm::DenseSet<const IdentifierInfo*> deviceMacros_;  ///< Defined in a group that only the device sees so.
  SourceLocation latestUse_;                            ///< Of such a macro.
  llvm::DenseSet<const IdentifierInfo*> conditionalMacros_;
  SmallVector<Group> open_;
};

}  // namespace

std::unique_ptr<PPCallbacks> traceInto(Traces& traces, const Preprocessor& preprocessor) {
  return std::make_unique<Tracer>(traces, preprocessor);
}

}  // namespace smemlint::frontend
