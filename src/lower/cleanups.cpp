#include "lowering.h"

/// As in Clang, each destructor call is emitted once for all scope exits, so a barrier in it stays one
/// barrier.
namespace smemlint::lower {

bool CleanupLowering::needsDestruction(QualType type) const {
  const CXXRecordDecl* record =
      TypeLowering::hasLayout(type) ? type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl() : nullptr;
  return record != nullptr && !record->hasTrivialDestructor() && record->getDestructor() != nullptr &&
         (side.inlinesEverything || !file.sources.isSystem(record->getLocation()));
}

void CleanupLowering::destroy(Value address, QualType type, SourceRange range) {
  if (!needsDestruction(type)) return;
  const QualType element = file.ast.getBaseElementType(type);
  const CXXDestructorDecl& destructor = *element->getAsCXXRecordDecl()->getDestructor();
  const auto bytes = file.types.signedSize(type);
  const Value last = build.offset(address, bytes - file.types.signedSize(element));
  initializers.eachOffset(build.constant(Type::I64, bytes), element, [&](Value offset) {
    const Value item = build.binary(Op::Sub, last, offset);
    if (destructor.isDefaulted())
      destroyParts(item, *destructor.getParent(), range);
    else
      calls.invoke({.callee = &destructor, .range = range, .self = item, .resultType = file.ast.VoidTy});
  });
}

void CleanupLowering::destroyParts(Value object, const CXXRecordDecl& record, SourceRange range) {
  if (record.isUnion()) return;
  const auto fields = llvm::to_vector(record.fields());
  for (const FieldDecl* field : llvm::reverse(fields))
    destroy(build.offset(object, file.types.offset(*field)), field->getType(), range);
  for (const CXXBaseSpecifier& base : llvm::reverse(record.bases()))
    destroy(build.offset(object, file.types.baseOffset(record, base)), base.getType(), range);
}

void CleanupLowering::destroy(const LiveObject& object, SourceRange range) {
  build.when(object.alive != kNoValue ? object.alive : build.boolean(true), site(range),
             [&] { destroy(object.address, object.type, range); });
}

void CleanupLowering::destroyAtEndOfScope(const LiveObject& object) {
  const Value route = build.program().newRegister(Type::U32);
  build.assign(route, build.u32(0));
  state.active->cleanups.push_back({object, build.open(Op::Block), route});
}

void CleanupLowering::inScope(SourceLocation end, llvm::function_ref<void()> body) {
  const std::size_t depth = state.active->cleanups.size();
  body();
  while (state.active->cleanups.size() > depth) {
    const Cleanup cleanup = state.active->cleanups.pop_back_val();
    build.close(cleanup.block);
    destroy(cleanup.object, end);
    for (const auto [index, target] : llvm::enumerate(cleanup.passing))
      build.when(build.binary(Op::Eq, cleanup.route, build.u32(index + 1)), site(end), [&] { jump(target); });
  }
}

JumpTarget CleanupLowering::targetAfter(ir::Scope scope) const {
  return {scope, state.active->cleanups.size()};
}

void CleanupLowering::jump(const JumpTarget& target) {
  const auto holdsBarrier = [&](const Cleanup& cleanup) {
    const CXXRecordDecl& record = *cleanup.object.type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return (file.graph.traits(record.getDestructor()) & CallGraph::kBarrier) != 0;
  };
  if (!target.scope && llvm::none_of(state.active->cleanups, holdsBarrier)) {
    // Destroy the locals and exit the kernel here. Jumping to each scope's end instead would look like a
    // branch around the barriers in between.
    const auto pending = state.active->cleanups;
    for (const Cleanup& cleanup : llvm::reverse(pending))
      destroy(cleanup.object, state.active->function->getBody()->getEndLoc());
    build.emit({.op = Op::Exit, .site = target.site});
  } else if (state.active->cleanups.size() > target.depth) {
    Cleanup& cleanup = state.active->cleanups.back();
    if (!llvm::is_contained(cleanup.passing, target)) cleanup.passing.push_back(target);
    build.assign(cleanup.route, build.u32(llvm::find(cleanup.passing, target) - cleanup.passing.begin() + 1));
    build.leave(cleanup.block);
  } else if (target.scope) {
    build.leave(*target.scope);
  } else {
    build.emit({.op = Op::Exit, .site = target.site});
  }
}

void CleanupLowering::fullExpression(llvm::function_ref<void()> body) {
  FullExpression whole{.start = build.program().code.size(), .branchDepth = build.branchDepth()};
  {
    const llvm::SaveAndRestore enter(state.active->expression, &whole);
    body();
  }
  for (const auto& [object, range] : llvm::reverse(whole.temporaries)) destroy(object, range);
  llvm::append_range(state.active->extended, whole.extended);
}

void CleanupLowering::noteTemporary(Value address, const Expr& source, bool extended) {
  FullExpression* whole = state.active->expression;
  if (whole == nullptr || !needsDestruction(source.getType())) return;
  LiveObject object{address, source.getType()};
  // A temporary made in a conditional arm exists only if that arm was taken.
  if (build.branchDepth() > whole->branchDepth) {
    object.alive = build.program().newRegister(Type::Bool);
    ir::Code& code = build.program().code;
    code.insert(code.begin() + static_cast<std::ptrdiff_t>(whole->start),
                {.op = Op::Copy, .type = Type::Bool, .result = object.alive, .args = {build.boolean(false)}});
    build.assign(object.alive, build.boolean(true));
  }
  if (extended)
    whole->extended.push_back(object);
  else
    whole->temporaries.emplace_back(object, source.getSourceRange());
}

}  // namespace smemlint::lower
