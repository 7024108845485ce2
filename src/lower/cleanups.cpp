#include <llvm/Support/SaveAndRestore.h>

#include "lowering.h"

/// Where destructors run. As in Clang's own code, each has one place however its scope is left, so that a
/// barrier in it is one barrier.
namespace smemlint::lower {

using namespace clang;
using ir::Op;
using ir::Value;

bool Lowering::needsDestruction(QualType type) const {
  const CXXRecordDecl* record =
      Types::hasLayout(type) ? type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl() : nullptr;
  return record != nullptr && !record->hasTrivialDestructor() && record->getDestructor() != nullptr &&
         !(onHost() && file.sources.isSystem(record->getLocation()));
}

void Lowering::destroy(Value address, QualType type, SourceRange range) {
  if (!needsDestruction(type)) return;
  const QualType element = file.ast.getBaseElementType(type);
  const CXXDestructorDecl& destructor = *element->getAsCXXRecordDecl()->getDestructor();
  const auto bytes = static_cast<std::int64_t>(file.types.size(type));
  const Value last = build.offset(address, bytes - static_cast<std::int64_t>(file.types.size(element)));
  eachOffset(build.constant(ir::Type::I64, bytes), element, [&](Value offset) {
    const Value item = build.binary(Op::Sub, last, offset);
    if (destructor.isDefaulted())
      destroyParts(item, *destructor.getParent(), range);
    else
      invoke({.callee = &destructor, .range = range, .self = item, .resultType = file.ast.VoidTy});
  });
}

void Lowering::destroyParts(Value object, const CXXRecordDecl& record, SourceRange range) {
  if (record.isUnion()) return;
  const auto fields = llvm::to_vector(record.fields());
  for (const FieldDecl* field : llvm::reverse(fields))
    destroy(build.offset(object, file.types.offset(*field)), field->getType(), range);
  for (const CXXBaseSpecifier& base : llvm::reverse(record.bases()))
    destroy(build.offset(object, file.types.baseOffset(record, *base.getType()->getAsCXXRecordDecl())),
            base.getType(), range);
}

void Lowering::destroy(const Object& object, SourceRange range) {
  build.when(object.alive != ir::kNoValue ? object.alive : build.boolean(true), site(range),
             [&] { destroy(object.address, object.type, range); });
}

void Lowering::destroyAtEndOfScope(const Object& object) {
  const Value route = build.program().newRegister(ir::Type::U32);
  build.assign(route, build.u32(0));
  active_->cleanups.push_back({object, build.open(Op::Block), route});
}

void Lowering::inScope(SourceLocation end, llvm::function_ref<void()> body) {
  const std::size_t depth = active_->cleanups.size();
  body();
  while (active_->cleanups.size() > depth) {
    const Cleanup cleanup = active_->cleanups.pop_back_val();
    build.close(cleanup.block);
    destroy(cleanup.object, end);
    for (const auto [index, target] : llvm::enumerate(cleanup.passing))
      build.when(build.binary(Op::Eq, cleanup.route, build.u32(index + 1)), site(end), [&] { jump(target); });
  }
}

Lowering::Target Lowering::targetAfter(ir::Scope scope) const { return {scope, active_->cleanups.size()}; }

void Lowering::jump(const Target& target) {
  const auto holdsBarrier = [&](const Cleanup& cleanup) {
    const CXXRecordDecl& record = *cleanup.object.type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return (file.graph.traits(record.getDestructor()) & CallGraph::kBarrier) != 0;
  };
  if (!target.scope && llvm::none_of(active_->cleanups, holdsBarrier)) {
    // The thread returns here. By way of the end of each scope, it would seem to skip the barriers between.
    const auto pending = active_->cleanups;
    for (const Cleanup& cleanup : llvm::reverse(pending))
      destroy(cleanup.object, active_->function->getBody()->getEndLoc());
    build.emit({.op = Op::Exit, .site = target.site});
  } else if (active_->cleanups.size() > target.depth) {
    Cleanup& cleanup = active_->cleanups.back();
    if (!llvm::is_contained(cleanup.passing, target)) cleanup.passing.push_back(target);
    build.assign(cleanup.route, build.u32(llvm::find(cleanup.passing, target) - cleanup.passing.begin() + 1));
    build.leave(cleanup.block);
  } else if (target.scope) {
    build.leave(*target.scope);
  } else {
    build.emit({.op = Op::Exit, .site = target.site});
  }
}

void Lowering::fullExpression(llvm::function_ref<void()> body) {
  FullExpression whole{.start = build.program().code.size(), .branchDepth = build.branchDepth()};
  {
    const llvm::SaveAndRestore enter(active_->expression, &whole);
    body();
  }
  for (const auto& [object, range] : llvm::reverse(whole.temporaries)) destroy(object, range);
  llvm::append_range(active_->extended, whole.extended);
}

void Lowering::noteTemporary(Value address, const Expr& source, bool extended) {
  FullExpression* whole = active_->expression;
  if (whole == nullptr || !needsDestruction(source.getType())) return;
  Object object{address, source.getType()};
  // One that is made in an arm of the expression exists only if that arm was taken.
  if (build.branchDepth() > whole->branchDepth) {
    object.alive = build.program().newRegister(ir::Type::Bool);
    ir::Code& code = build.program().code;
    code.insert(
        code.begin() + static_cast<std::ptrdiff_t>(whole->start),
        {.op = Op::Copy, .type = ir::Type::Bool, .result = object.alive, .args = {build.boolean(false)}});
    build.assign(object.alive, build.boolean(true));
  }
  if (extended)
    whole->extended.push_back(object);
  else
    whole->temporaries.emplace_back(object, source.getSourceRange());
}

}  // namespace smemlint::lower
