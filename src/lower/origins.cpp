#include "origins.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/StringExtras.h>

#include "labels.h"

namespace smemlint::lower {
namespace {

constexpr std::size_t kMaxText = 80;

std::string oneLine(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  const std::string line = llvm::join(words, " ");
  return line.size() <= kMaxText ? line : "";
}

/// Tests for CUB by namespace, since projects copy it among their own headers.
bool isInCub(const Decl& declaration) {
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto* space = dyn_cast<NamespaceDecl>(scope); space != nullptr && space->getName() == "cub")
      return true;
  }
  return false;
}

/// Lists the statements within braces and `if`s.
void flatten(const Stmt* statement, SmallVectorImpl<const Stmt*>& leaves) {
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(statement)) {
    for (const Stmt* inner : block->body()) flatten(inner, leaves);
  } else if (const auto* branch = dyn_cast_or_null<IfStmt>(statement)) {
    flatten(branch->getThen(), leaves);
    flatten(branch->getElse(), leaves);
  } else if (statement != nullptr && !isa<NullStmt>(statement)) {
    leaves.push_back(statement);
  }
}

/// Whether a function is `asm` with a few declarations, tests and a `return` around it.
bool isThinWrapper(const FunctionDecl& function) {
  constexpr unsigned kMostStatements = 8;
  SmallVector<const Stmt*> leaves;
  flatten(function.getBody(), leaves);
  return leaves.size() <= kMostStatements && llvm::any_of(leaves, llvm::IsaPred<AsmStmt>) &&
         llvm::all_of(leaves, llvm::IsaPred<AsmStmt, DeclStmt, ReturnStmt>);
}

}  // namespace

ir::SiteId LocationTracker::site(SourceRange range, ir::Site details) {
  details.frame = position.frame;
  details.statement = position.statement;
  details.library = position.libraryCall.has_value();
  details.collective |= position.inCollective && details.bytes != 0;
  program_.sites.push_back(std::move(details));
  range = position.libraryCall.value_or(range);
  const bool isValue = position.value != nullptr && position.value->getEndLoc() == range.getEnd();
  sites_.push_back({range, isValue ? position.value : nullptr});
  return static_cast<ir::SiteId>(sites_.size() - 1);
}

void LocationTracker::enterCall(const FunctionDecl& callee, SourceRange call) {
  call = position.libraryCall.value_or(call);
  if (!frames_.empty() &&
      (callee.isImplicit() || sources_.isSystem(callee.getLocation()) || isInCub(callee))) {
    position.libraryCall = call;
    return;
  }
  program_.frames.push_back({.parent = position.frame,
                             .library = ownership_.isInLibrary(callee),
                             .wrapsAssembly = !frames_.empty() && isThinWrapper(callee)});
  frames_.push_back({&callee, call});
  position.frame = static_cast<std::uint32_t>(frames_.size() - 1);
  position.libraryCall.reset();
  position.inCollective = false;
}

void LocationTracker::enterStatement(const Stmt& statement, bool inBraces) {
  if (position.libraryCall) return;
  program_.statements.push_back({.parent = position.statement,
                                 .frame = position.frame,
                                 .loop = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement),
                                 .insertable = inBraces && statement.getBeginLoc().isFileID(),
                                 .block = isa<CompoundStmt>(statement)});
  statements_.push_back(&statement);
  position.statement = static_cast<std::uint32_t>(statements_.size() - 1);
}

void LocationTracker::resolve() {
  const std::vector<const Stmt*> statements = statements_;
  for (const ir::Instr& instr : program_.code) {
    resolveSite(instr.site);
    if (instr.op == ir::Op::Launch) resolveSite(instr.index);
    // Only what a load or an unknown call gives can be an input.
    if (instr.result == ir::kNoValue || (instr.op != ir::Op::Load && instr.op != ir::Op::Unknown)) continue;
    ir::Site& site = program_.sites[instr.site];
    if (const Expr* value = std::exchange(sites_[instr.site].value, nullptr))
      site.label = labelOf(*value, site.statement < statements.size() ? statements[site.statement] : nullptr,
                           frames_.front().function->getASTContext());
  }
  for (const ir::View& view : program_.views) resolveFrame(view.frame);
  resolveFrame(0);
  // Also locate the inlined copies of a statement that were optimised away: a fix to it changes every copy.
  llvm::DenseSet<SourceLocation> resolved;
  for (const auto [source, copy] : llvm::zip(statements, program_.statements)) {
    if (source != nullptr && copy.where.valid()) resolved.insert(source->getBeginLoc());
  }
  for (const auto [copy, source] : llvm::enumerate(statements)) {
    if (source != nullptr && resolved.contains(source->getBeginLoc())) resolveStatement(copy);
  }
}

void LocationTracker::resolveSite(ir::SiteId id) {
  ir::Site& site = program_.sites[id];
  if (site.where.valid() || sites_[id].range.isInvalid()) return;
  site.where = sources_.locate(sites_[id].range);
  site.text = oneLine(sources_.text(sources_.characters(sites_[id].range)));
  resolveFrame(site.frame);
  resolveStatement(site.statement);
}

void LocationTracker::resolveFrame(std::uint32_t frame) {
  for (; program_.frames[frame].function.empty(); frame = program_.frames[frame].parent) {
    program_.frames[frame].function = displayName(*frames_[frame].function);
    program_.frames[frame].call = sources_.locate(frames_[frame].call);
  }
}

void LocationTracker::resolveStatement(std::uint32_t statement) {
  while (statement < statements_.size() && statements_[statement] != nullptr) {
    const Stmt& source = *std::exchange(statements_[statement], nullptr);
    ir::Statement& resolved = program_.statements[statement];
    resolved.where = sources_.locate(source.getSourceRange());
    if (resolved.where.valid()) resolved.indent = sources_.indent(source.getBeginLoc());
    statement = resolved.parent;
  }
}

}  // namespace smemlint::lower
