#include "preprocessor_recorder.h"

#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>

#include "file_system.h"
#include "smemlint/parse/source_map.h"

namespace smemlint::parse {
namespace {

using namespace clang;

class PreprocessorRecorder final : public PPCallbacks {
 public:
  PreprocessorRecorder(PreprocessorRecord& traces, const Preprocessor& preprocessor)
      : traces_(traces), sources_(preprocessor.getSourceManager()) {
    for (const std::string& name : traces.deviceMacros)
      deviceMacros_.insert(preprocessor.getIdentifierInfo(name));
    for (const std::string& name : traces.conditionalMacros)
      conditionalMacros_.insert(preprocessor.getIdentifierInfo(name));
  }

  // Skipping the header quietly keeps Clang from a fatal error, after which it instantiates no templates.
  bool FileNotFound(StringRef /*name*/) override { return true; }

  void InclusionDirective(SourceLocation /*hash*/, const Token& /*token*/, StringRef name, bool /*angled*/,
                          CharSourceRange range, OptionalFileEntryRef file, StringRef searchPath,
                          StringRef /*relativePath*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind kind) override {
    if (sources_.isInSystemHeader(range.getBegin())) return;
    if (name.starts_with("/")) traces_.spelledPaths.push_back(name.str());
    if (!file) traces_.missingHeaders.push_back(range.getBegin());
    if (!file || searchPath == kStandInFolder)
      traces_.unavailableHeaders.push_back({range.getBegin(), name.str()});
    else if (kind == SrcMgr::C_User && file->getName() != kPrelude)
      traces_.includedFiles.push_back(absolutePath(sources_, *file));
  }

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
  }

  void MacroDefined(const Token& name, const MacroDirective* macro) override {
    const IdentifierInfo* identifier = name.getIdentifierInfo();
    if (!open_.empty() && open_.back().guard == identifier && macro->getMacroInfo()->tokens_empty() &&
        macro->getMacroInfo()->isObjectLike())
      open_.back().isConfigurable = false;
    if (llvm::any_of(open_, std::mem_fn(&Group::testsDevice)) && deviceMacros_.insert(identifier).second)
      traces_.deviceMacros.push_back(identifier->getName().str());
    if (llvm::any_of(open_, std::mem_fn(&Group::isConfigurable)) &&
        conditionalMacros_.insert(identifier).second)
      traces_.conditionalMacros.push_back(identifier->getName().str());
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
  }

  /// A directive is reported once its condition has been read.
  [[nodiscard]] bool testsDevice(SourceLocation directive) const {
    return latestUse_.isValid() && directive < latestUse_ &&
           sources_.isWrittenInSameFile(directive, latestUse_) && !sources_.isInSystemHeader(directive);
  }

  void open(SourceLocation directive) {
    open_.push_back({testsDevice(directive), !sources_.isInSystemHeader(directive)});
  }

  PreprocessorRecord& traces_;
  const SourceManager& sources_;
  llvm::DenseSet<const IdentifierInfo*> deviceMacros_;
  SourceLocation latestUse_;  ///< Of one of those.
  llvm::DenseSet<const IdentifierInfo*> conditionalMacros_;
  SmallVector<Group> open_;
};

}  // namespace

void recordInto(PreprocessorRecord& traces, Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<PreprocessorRecorder>(traces, preprocessor));
}

}  // namespace smemlint::parse
