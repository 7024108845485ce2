#include "lowering.h"

namespace smemlint::lower {

Value IndirectCallLowering::classAddress(const CXXRecordDecl& record) {
  Value& address = state.objects[record.getCanonicalDecl()];
  if (address == kNoValue)
    address = build.addVariable({.kind = ir::Variable::Kind::Function, .name = record.getNameAsString()});
  return address;
}

/// Stores a tag for the dynamic class `whole` in place of each vtable pointer.
void IndirectCallLowering::markClass(Value object, const CXXRecordDecl& part, const CXXRecordDecl& whole,
                                     SourceRange range) {
  if (!part.isDynamicClass()) return;
  memory.store(object, classAddress(whole), file.ast.VoidPtrTy, range);
  for (const CXXBaseSpecifier& specifier : part.bases()) {
    const CXXRecordDecl& base = *specifier.getType()->getAsCXXRecordDecl();
    markClass(build.offset(object, file.types.baseOffset(part, base)), base, whole, range);
  }
}

Value IndirectCallLowering::callVirtual(const Call& call) {
  const auto& method = cast<CXXMethodDecl>(*call.callee);
  const CXXRecordDecl& declaring = *method.getParent();
  const Value mark = memory.load(call.self, file.ast.VoidPtrTy, call.range);
  llvm::SetVector<const CXXRecordDecl*> classes;
  classes.insert(&declaring);
  for (const FunctionDecl* function : file.graph.functions()) {
    const auto* member = dyn_cast<CXXMethodDecl>(function);
    if (member != nullptr && (declaresSameEntity(member->getParent(), &declaring) ||
                              member->getParent()->isDerivedFrom(&declaring)))
      classes.insert(member->getParent());
  }
  llvm::MapVector<const CXXMethodDecl*, Value> matches;
  for (const CXXRecordDecl* record : classes) {
    const CXXMethodDecl* overrider = isa<CXXDestructorDecl>(method)
                                         ? record->getDestructor()
                                         : method.getCorrespondingMethodInClass(record);
    if (overrider == nullptr || overrider->isPureVirtual()) continue;
    Value& match = matches.try_emplace(overrider, build.boolean(false)).first->second;
    match = build.binary(Op::Or, match, build.binary(Op::Eq, mark, classAddress(*record)));
  }
  SmallVector<CallTarget> candidates;
  for (const auto& [overrider, match] : matches)
    candidates.push_back(
        {overrider, match,
         build.offset(call.self, -file.types.pathOffset(*overrider->getParent(), declaring))});
  // If the object's dynamic class is unknown, any overrider may be called.
  return callOneOf(call, candidates, UnknownKind::Input, mark);
}

Value IndirectCallLowering::callPointer(const Call& call, Value pointer, QualType type) {
  SmallVector<CallTarget> candidates;
  for (const FunctionDecl* target : file.graph.functions()) {
    if (!isKernel(*target) && file.graph.isAddressTaken(target) && !type.isNull() &&
        file.ast.hasSameFunctionTypeIgnoringExceptionSpec(target->getType(), type))
      candidates.push_back(
          {target, build.binary(Op::Eq, pointer, constants.functionAddress(*target)), call.self});
  }
  // Mark the choice of callee as lost information, so that no warning rests on an arbitrary pick.
  return callOneOf(call, candidates, UnknownKind::Lost, pointer);
}

Value IndirectCallLowering::callOneOf(Call call, ArrayRef<CallTarget> candidates, UnknownKind choice,
                                      Value pointer) {
  if (!side.inlinesEverything || candidates.empty() || candidates.size() > limits::kIndirectCallTargets) {
    if (!candidates.empty())
      memory.opaque(ir::OpaqueKind::Anything, "this call may go to too many functions", call.range);
    call.callee = nullptr;
    return unknownCalls.callUnknown(call);
  }
  const Value unmatched = build.u32(std::ssize(candidates));
  Value known = unmatched;
  for (const auto [index, candidate] : llvm::enumerate(candidates))
    known = build.select(candidate.matches, build.u32(index), known);
  const Value chosen = build.program().newRegister(Type::U32);
  build.assign(chosen, known);
  build.when(build.binary(Op::Eq, known, unmatched), site(call.range), [&] {
    build.caveat(LedgerKind::Premise, "this call is taken to go to a function that this file defines",
                 site(call.range));
    // Threads with the same pointer make the same unknown choice.
    const Value any = build.unknown(Type::U32, UnknownKind::Input, "", pointer);
    const Value pick =
        choice == UnknownKind::Lost ? build.unknown(Type::U32, UnknownKind::Ordered, "", any) : any;
    build.assign(chosen, build.binary(Op::Rem, pick, unmatched));
  });

  const Value result = TypeLowering::isScalar(call.resultType)
                           ? build.program().newRegister(file.types.scalar(call.resultType))
                           : kNoValue;
  for (const auto [index, candidate] : llvm::enumerate(candidates)) {
    call.callee = candidate.function;
    call.self = candidate.self;
    // `known` is the index of the candidate that the pointer equals. If it is constant, the other calls fold
    // away.
    const Value possible = build.binary(Op::Or, build.binary(Op::Eq, known, build.u32(index)),
                                        build.binary(Op::Eq, known, unmatched));
    build.when(build.binary(Op::And, possible, build.binary(Op::Eq, chosen, build.u32(index))),
               site(call.range), [&] {
                 if (const Value returned = calls.invoke(call); result != kNoValue)
                   build.assign(result, returned);
               });
  }
  return result;
}

}  // namespace smemlint::lower
