#include <clang/Lex/Preprocessor.h>

#include "file_system.h"
#include "nvcc_dialect.h"
#include "smemlint/parse/source_map.h"

namespace smemlint::parse {
namespace {

using namespace clang;

class PreprocessorRecorder final : public PPCallbacks {
 public:
  PreprocessorRecorder(PreprocessorRecord& record, const Preprocessor& preprocessor)
      : record_(record), sources_(preprocessor.getSourceManager()) {
    for (const std::string& name : record.deviceMacros)
      deviceMacros_.insert(preprocessor.getIdentifierInfo(name));
    for (const std::string& name : record.conditionalMacros)
      conditionalMacros_.insert(preprocessor.getIdentifierInfo(name));
  }

  // Skips missing headers: after a fatal error, Clang would instantiate no templates.
  bool FileNotFound(StringRef) override { return true; }

  void InclusionDirective(SourceLocation hash, const Token&, StringRef name, bool, CharSourceRange range,
                          OptionalFileEntryRef file, StringRef searchPath, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind kind) override {
    if (sources_.isInSystemHeader(range.getBegin())) return;
    if (sources_.isWrittenInMainFile(hash)) record_.includesOfMainFile.push_back(hash);
    if (name.starts_with("/")) record_.spelledPaths.push_back(name.str());
    if (!file) record_.missingHeaders.push_back(range.getBegin());
    if (!file || searchPath == kStandInFolder)
      record_.unavailableHeaders.push_back({range.getBegin(), name.str()});
    else if (kind == SrcMgr::C_User && file->getName() != kPrelude)
      record_.includedFiles.push_back(absolutePath(sources_, *file));
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind, FileID,
                        SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && kind == SrcMgr::C_User &&
        sources_.getFileEntryRefForID(file))
      record_.files.push_back(file);
  }

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange, const MacroArgs*) override {
    note(name);
    if (sources_.isInSystemHeader(name.getLocation())) return;
    const IdentifierInfo* identifier = name.getIdentifierInfo();
    const SourceLocation use = sources_.getExpansionLoc(name.getLocation());
    if (identifier->isStr("__global__")) record_.kernelMarks.push_back(use);
    // <nv/target> tests for the device with macros such as NV_IF_TARGET.
    if (identifier->getName().starts_with("NV_") && identifier->getName().ends_with("_TARGET"))
      record_.deviceOnly.emplace_back(use);
    const SourceLocation definition = macro.getMacroInfo()->getDefinitionLoc();
    if (conditionalMacros_.contains(identifier) || sources_.isWrittenInCommandLineFile(definition))
      record_.configurable.emplace_back(use);
  }

  void MacroDefined(const Token& name, const MacroDirective* macro) override {
    const IdentifierInfo* identifier = name.getIdentifierInfo();
    if (!open_.empty() && open_.back().guard == identifier && macro->getMacroInfo()->tokens_empty() &&
        macro->getMacroInfo()->isObjectLike())
      open_.back().isConfigurable = false;
    if (llvm::any_of(open_, std::mem_fn(&ConditionalGroup::testsDevice)) &&
        deviceMacros_.insert(identifier).second)
      record_.deviceMacros.push_back(identifier->getName().str());
    if (llvm::any_of(open_, std::mem_fn(&ConditionalGroup::isConfigurable)) &&
        conditionalMacros_.insert(identifier).second)
      record_.conditionalMacros.push_back(identifier->getName().str());
  }

  void Defined(const Token& name, const MacroDefinition&, SourceRange) override { note(name); }

  void If(SourceLocation where, SourceRange, ConditionValueKind) override { open(where); }

  void Ifdef(SourceLocation where, const Token& name, const MacroDefinition&) override {
    note(name);
    open(where);
  }

  void Ifndef(SourceLocation where, const Token& name, const MacroDefinition& macro) override {
    Ifdef(where, name, macro);
    open_.back().guard = name.getIdentifierInfo();
  }

  void Elif(SourceLocation where, SourceRange, ConditionValueKind, SourceLocation) override {
    if (!open_.empty()) open_.back().testsDevice |= testsDevice(where);
  }

  void Endif(SourceLocation where, SourceLocation start) override {
    if (open_.empty()) return;
    const ConditionalGroup group = open_.pop_back_val();
    if (group.testsDevice) record_.deviceOnly.emplace_back(start, where);
    if (group.isConfigurable) record_.configurable.emplace_back(start, where);
  }

  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    if (!sources_.isInSystemHeader(range.getBegin())) record_.skipped.push_back(range);
  }

 private:
  struct ConditionalGroup {
    bool testsDevice;
    bool isConfigurable;
    const IdentifierInfo* guard = nullptr;  ///< The macro that the group's #ifndef tests.
  };

  void note(const Token& name) {
    const IdentifierInfo* macro = name.getIdentifierInfo();
    if (macro->getName().starts_with("__CUDA_ARCH") || deviceMacros_.contains(macro))
      latestUse_ = sources_.getExpansionLoc(name.getLocation());
  }

  /// Whether the condition just read used `__CUDA_ARCH__` or a macro that depends on it.
  [[nodiscard]] bool testsDevice(SourceLocation directive) const {
    return latestUse_.isValid() && directive < latestUse_ &&
           sources_.isWrittenInSameFile(directive, latestUse_) && !sources_.isInSystemHeader(directive);
  }

  void open(SourceLocation directive) {
    open_.push_back({testsDevice(directive), !sources_.isInSystemHeader(directive)});
  }

  PreprocessorRecord& record_;
  const SourceManager& sources_;
  llvm::DenseSet<const IdentifierInfo*> deviceMacros_;
  SourceLocation latestUse_;  ///< The last use of `__CUDA_ARCH__` or of a device macro.
  llvm::DenseSet<const IdentifierInfo*> conditionalMacros_;
  SmallVector<ConditionalGroup> open_;
};

}  // namespace

void recordInto(PreprocessorRecord& record, Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<PreprocessorRecorder>(record, preprocessor));
}

}  // namespace smemlint::parse
