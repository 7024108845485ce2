#include "lowering.h"
#include "smemlint/ir/limits.h"

/// A call through a pointer or a virtual table tries every function of the file that it could go to.
namespace smemlint::lower {

using namespace clang;
using ir::Op;
using ir::Value;

namespace {

bool isOrDerivesFrom(const CXXRecordDecl& derived, const CXXRecordDecl& base) {
  return declaresSameEntity(&derived, &base) || derived.isDerivedFrom(&base);
}

}  // namespace

Value IndirectCalls::classAddress(const CXXRecordDecl& record) {
  Value& address = state.objects[record.getCanonicalDecl()];
  if (address == ir::kNoValue)
    address = build.addVariable({.kind = ir::Variable::Kind::Function, .name = record.getNameAsString()});
  return address;
}

/// In the place of each pointer to a virtual table stands a mark of the object's class.
void IndirectCalls::markClass(Value object, const CXXRecordDecl& part, const CXXRecordDecl& whole,
                              SourceRange range) {
  if (!part.isDynamicClass()) return;
  memory.store(object, classAddress(whole), file.ast.VoidPtrTy, range);
  for (const CXXBaseSpecifier& specifier : part.bases()) {
    const CXXRecordDecl& base = *specifier.getType()->getAsCXXRecordDecl();
    markClass(build.offset(object, file.types.baseOffset(part, base)), base, whole, range);
  }
}

Value IndirectCalls::callVirtual(const Call& call) {
  const auto& method = cast<CXXMethodDecl>(*call.callee);
  const CXXRecordDecl& declaring = *method.getParent();
  const Value mark = memory.load(call.self, file.ast.VoidPtrTy, call.range);
  llvm::SetVector<const CXXRecordDecl*> classes;
  classes.insert(&declaring);
  for (const FunctionDecl* function : file.graph.functions()) {
    const auto* member = dyn_cast<CXXMethodDecl>(function);
    if (member != nullptr && isOrDerivesFrom(*member->getParent(), declaring))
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
  SmallVector<Candidate> candidates;
  for (const auto& [overrider, match] : matches)
    candidates.push_back(
        {overrider, match,
         build.offset(call.self, -file.types.pathOffset(*overrider->getParent(), declaring))});
  // An object that comes from elsewhere may well be of any of these classes.
  return callOneOf(call, candidates, ir::UnknownKind::Input, mark);
}

Value IndirectCalls::callPointer(const Call& call, Value pointer, QualType type) {
  SmallVector<Candidate> candidates;
  for (const FunctionDecl* target : file.graph.functions()) {
    if (!isKernel(*target) && file.graph.isAddressTaken(target) && !type.isNull() &&
        file.ast.hasSameFunctionTypeIgnoringExceptionSpec(target->getType(), type))
      candidates.push_back(
          {target, build.binary(Op::Eq, pointer, constants.functionAddress(*target)), call.self});
  }
  // No finding may rest on which function an unknown pointer holds.
  return callOneOf(call, candidates, ir::UnknownKind::Lost, pointer);
}

Value IndirectCalls::callOneOf(Call call, ArrayRef<Candidate> candidates, ir::UnknownKind choice,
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
  const Value chosen = build.program().newRegister(ir::Type::U32);
  build.assign(chosen, known);
  build.when(build.binary(Op::Eq, known, unmatched), site(call.range), [&] {
    build.caveat(ir::LedgerKind::Premise, "this call is taken to go to a function that this file defines",
                 site(call.range));
    // Threads that hold one pointer make one choice, though it is not known which.
    const Value any = build.unknown(ir::Type::U32, ir::UnknownKind::Input, "", pointer);
    const Value pick = choice == ir::UnknownKind::Lost
                           ? build.unknown(ir::Type::U32, ir::UnknownKind::Ordered, "", any)
                           : any;
    build.assign(chosen, build.binary(Op::Rem, pick, unmatched));
  });

  const Value result = Types::isScalar(call.resultType)
                           ? build.program().newRegister(file.types.scalar(call.resultType))
                           : ir::kNoValue;
  for (const auto [index, candidate] : llvm::enumerate(candidates)) {
    call.callee = candidate.function;
    call.self = candidate.self;
    // `known` folds to a constant where the pointer does, and takes the other calls with it.
    const Value possible = build.binary(Op::Or, build.binary(Op::Eq, known, build.u32(index)),
                                        build.binary(Op::Eq, known, unmatched));
    build.when(build.binary(Op::And, possible, build.binary(Op::Eq, chosen, build.u32(index))),
               site(call.range), [&] {
                 if (const Value returned = calls.invoke(call); result != ir::kNoValue)
                   build.assign(result, returned);
               });
  }
  return result;
}

}  // namespace smemlint::lower
