#include "influence.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

#include "smemlint/frontend/call_graph.h"
#include "smemlint/frontend/source_map.h"
#include "smemlint/support/files.h"

namespace smemlint::frontend {
namespace {

using namespace clang;

class NameCollector : public ConstDynamicRecursiveASTVisitor {
 public:
  explicit NameCollector(std::vector<const Decl*>& named) : named_(named) { ShouldVisitImplicitCode = true; }

  bool VisitDeclRefExpr(const DeclRefExpr* reference) override { return add(reference->getDecl()); }
  bool VisitMemberExpr(const MemberExpr* member) override { return add(member->getMemberDecl()); }
  bool VisitCXXConstructExpr(const CXXConstructExpr* call) override { return add(call->getConstructor()); }
  bool VisitTypedefType(const TypedefType* alias) override { return add(alias->getDecl()); }
  bool VisitTagType(const TagType* tag) override { return add(tag->getDecl()->getDefinitionOrSelf()); }
  bool VisitTemplateSpecializationType(const TemplateSpecializationType* type) override {
    return add(type->getTemplateName().getAsTemplateDecl()) && add(type->getAsTagDecl());
  }

 private:
  bool add(const Decl* declaration) {
    const auto* function = dyn_cast_or_null<FunctionDecl>(declaration);
    // Host code launches many kernels, and one has no say in another.
    if (function != nullptr && !isKernel(*function)) named_.push_back(CallGraph::definitionOf(function));
    if (function == nullptr && declaration != nullptr) named_.push_back(declaration);
    // An enumerator counts on from the one before.
    if (isa_and_nonnull<EnumConstantDecl>(declaration))
      named_.push_back(cast<Decl>(declaration->getDeclContext()));
    return true;
  }

  std::vector<const Decl*>& named_;
};

}  // namespace

Influence::Influence(const Parsed& parsed, const std::set<std::string>& headers)
    : sources_(parsed.context.getSourceManager()) {
  if (headers.empty()) return;
  for (const FileID file : parsed.traces.files) {
    if (holds(sources_.getIncludeLoc(file)) ||
        headers.contains(canonicalPath(absolutePath(sources_, *sources_.getFileEntryRefForID(file)))))
      files_.insert(file);
  }
  // A header also has a say in a condition by not defining its macro.
  touchedText_ = parsed.traces.configurable;
  for (const auto [use, definition] : parsed.traces.macroUses) {
    if (holds(definition)) touchedText_.emplace_back(use);
  }
}

bool Influence::holds(SourceLocation where) const {
  return !files_.empty() && where.isValid() &&
         files_.contains(sources_.getFileID(sources_.getExpansionLoc(where)));
}

const Influence::Node& Influence::node(const Decl& declaration) {
  const auto [entry, isNew] = nodes_.try_emplace(&declaration);
  Node& added = entry->second;
  if (!isNew || sources_.isInSystemHeader(declaration.getLocation())) return added;
  const SourceRange text = sources_.getExpansionRange(declaration.getSourceRange()).getAsRange();
  if (text.isInvalid()) return added;
  const auto overlaps = [&](SourceRange other) {
    return other.getBegin() <= text.getEnd() && text.getBegin() <= other.getEnd();
  };
  // A header also has a say in a template by not specialising it.
  const bool isOpenToThem =
      isa<ClassTemplateDecl, VarTemplateSpecializationDecl>(declaration) &&
      llvm::any_of(files_, [&](FileID file) {
        return sources_.isBeforeInTranslationUnit(text.getBegin(), sources_.getLocForEndOfFile(file));
      });
  added.touched = holds(declaration.getLocation()) || declaration.isInvalidDecl() || isOpenToThem ||
                  llvm::any_of(touchedText_, overlaps) ||
                  llvm::any_of(files_, [&](FileID file) { return overlaps(sources_.getIncludeLoc(file)); });
  if (!added.touched) NameCollector(added.named).TraverseDecl(&declaration);
  return added;
}

bool Influence::reaches(ArrayRef<const Decl*> declarations) {
  llvm::SetVector<const Decl*> reached(llvm::from_range, declarations);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Node& current = node(*reached[next]);
    if (current.touched) return true;
    reached.insert_range(current.named);
  }
  return false;
}

}  // namespace smemlint::frontend
