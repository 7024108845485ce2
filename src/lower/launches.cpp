#include "lowering.h"

namespace smemlint::lower {

const Expr* configurationOperand(const CUDAKernelCallExpr& launch, unsigned position) {
  const CallExpr* configuration = launch.getConfig();
  if (configuration == nullptr) return nullptr;
  // In a lambda, which might run on the device, Clang puts the kernel and its arguments before the grid.
  const FunctionDecl* configure = configuration->getDirectCallee();
  position += configure != nullptr && configure->getNumParams() > 4 ? 2 : 0;
  return position < configuration->getNumArgs() ? configuration->getArg(position) : nullptr;
}

Value LaunchLowering::kernelCall(const CUDAKernelCallExpr& expression) {
  const CallExpr* configuration = expression.getConfig();
  if (configuration == nullptr || configuration->getNumArgs() < 2 ||
      expression.getCallee()->containsErrors() || expression.getCallee()->isTypeDependent())
    return kNoValue;
  const auto given = [&](unsigned i) { return configurationOperand(expression, i); };
  SmallVector<Value, 7> operands;
  for (unsigned i = 0; i < 3; ++i) {
    const unsigned count = i < 2 ? 3 : 1;
    auto values = given(i) != nullptr ? memory.scalars(calls.argument(*given(i)), {})
                                      : SmallVector<Value, 4>{build.u32(0)};
    if (values.size() != count || configuration->containsErrors())
      values.assign(count, build.unknown(Type::U32, UnknownKind::Lost, "a launch"));
    llvm::append_range(operands, values);
  }
  const Value kernel = rvalues.value(*expression.getCallee());
  SmallVector<Call::Argument> arguments;
  if (!expression.containsErrors()) {
    for (const Expr* operand : expression.arguments()) arguments.push_back(calls.argument(*operand));
  }
  // A launch from a kernel starts another grid, which is checked on its own. The parent only reads the
  // operands.
  if (!side.followsLaunches) {
    if (given(3) != nullptr) rvalues.discard(*given(3));
    return kNoValue;
  }
  launch(kernel, operands, arguments, expression.getCallee()->getSourceRange(), given(2));
  const auto named = [&](unsigned i) {
    return given(i) != nullptr ? given(i)->IgnoreUnlessSpelledInSource()->getReferencedDeclOfCallee()
                               : nullptr;
  };
  build.program().code.back().mode =
      ir::mode(named(1) != nullptr && named(1) == named(2) ? ir::DynamicSizeSpelling::SameAsBlock
                                                           : ir::DynamicSizeSpelling::Own);
  return kNoValue;
}

/// Lowers a launch whose arguments are in a `void**` array, typed by the kernel's prototype. If that is
/// unknown, tries the kernels whose addresses were taken last.
void LaunchLowering::launchWithArray(const Call::Argument& kernel, ArrayRef<Value> configuration, Value array,
                                     SourceRange range, const Expr* size) {
  const auto launchAs = [&](const FunctionProtoType* prototype) {
    SmallVector<Call::Argument> arguments;
    for (const QualType parameter : prototype != nullptr ? prototype->param_types() : ArrayRef<QualType>()) {
      const Value slot = build.offset(array, static_cast<std::int64_t>(8 * arguments.size()));
      arguments.push_back(
          {memory.load(slot, file.ast.VoidPtrTy, range), file.ast.getLValueReferenceType(parameter)});
    }
    launch(kernel.value, configuration, arguments, range, size);
  };
  QualType type = kernel.source != nullptr ? kernel.source->IgnoreParenCasts()->getType() : kernel.type;
  if (const FunctionDecl* known = constants.functionAt(kernel.value)) type = known->getType();
  if (const auto* prototype =
          (type->isPointerType() ? type->getPointeeType() : type)->getAs<FunctionProtoType>())
    return launchAs(prototype);

  auto candidates = llvm::to_vector(state.functionsByAddress.keys());
  llvm::erase_if(candidates, [&](Value address) { return !isKernel(*constants.functionAt(address)); });
  llvm::sort(candidates);
  const ir::Scope done = build.open(Op::Block);
  for (const Value address : ArrayRef(candidates).take_back(limits::kKernelsBehindPointer)) {
    build.when(build.binary(Op::Eq, kernel.value, address), site(range), [&] {
      launchAs(constants.functionAt(address)->getType()->getAs<FunctionProtoType>());
      build.leave(done);
    });
  }
  launchAs(nullptr);
  build.close(done);
}

void LaunchLowering::launch(Value kernel, ArrayRef<Value> configuration, ArrayRef<Call::Argument> arguments,
                            SourceRange range, const Expr* size) {
  ir::Instr instr{.op = Op::Launch, .args = {kernel}};
  llvm::append_range(instr.args, configuration);
  instr.args.resize(ir::kFirstArgument, build.u32(1));
  for (const Call::Argument& given : arguments) llvm::append_range(instr.args, memory.scalars(given, range));

  // A launch that CUDA refuses runs nothing, so only valid shapes count.
  instr.site = site(range);
  Value threads = build.constant(Type::U64, 1);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const Value blocks = instr.args[ir::kGrid + axis];
    const Value extent = build.convert(Type::U64, instr.args[ir::kBlock + axis]);
    build.assume(build.binary(Op::Lt, build.constant(Type::I32, 0), blocks), instr.site);
    build.assume(build.binary(Op::Lt, build.constant(Type::U64, 0), extent), instr.site);
    threads = build.binary(Op::Mul, threads, extent);
    build.assume(build.binary(Op::Le, threads, kMaxBlockSize, Type::U64), instr.site);
    build.assume(build.binary(Op::Le, instr.args[ir::kBlock + 2], kMaxBlockDepth, Type::U32), instr.site);
  }
  if (size != nullptr && !isa<CXXDefaultArgExpr>(size)) instr.index = site(size->getSourceRange());
  build.emit(std::move(instr));
}

}  // namespace smemlint::lower
