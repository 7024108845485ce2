#include "fold.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/SCCP.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "assembly.h"
#include "pointees.h"

namespace smemlint::audit {
namespace {

using namespace llvm;

bool isPin(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call != nullptr && call->getIntrinsicID() == Intrinsic::fake_use;
}

/// A pointer is left out: a use of one would keep the variable that it points to in memory.
bool needsPin(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  return load != nullptr && !load->getType()->isPointerTy() &&
         !isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand()));
}

/// Gives each load a use, so that no pass deletes it.
void pinLoads(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isPin(&instruction) && !needsPin(instruction.getOperand(0)))
      instruction.eraseFromParent();
    else if (needsPin(&instruction) && none_of(instruction.users(), isPin))
      IRBuilder<>(instruction.getNextNode())
          .CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Type*>(), &instruction);
  }
}

/// Libraries choose their instructions by `__isShared` and its kin.
void foldSpaceTest(CallInst& call) {
  const Intrinsic::ID test = call.getIntrinsicID();
  const bool asksShared =
      test == Intrinsic::nvvm_isspacep_shared || test == Intrinsic::nvvm_isspacep_shared_cluster;
  if (!asksShared && test != Intrinsic::nvvm_isspacep_global && test != Intrinsic::nvvm_isspacep_local)
    return;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(call.getArgOperand(0), objects, nullptr, /*MaxLookup=*/0);
  if (all_of(objects, isSharedVariable))
    call.replaceAllUsesWith(ConstantInt::getBool(call.getType(), asksShared));
}

/// Clang's `__assertfail` lacks `noreturn` to spare old assemblers.
bool endsThread(const CallInst& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return alwaysStops(assembly->getAsmString());
  return call.getCalledOperand()->getName() == "__assertfail";
}

void foldCalls(Function& function) {
  for (BasicBlock& block : function) {
    for (Instruction& instruction : block) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call == nullptr) continue;
      foldSpaceTest(*call);
      if (endsThread(*call)) call->setDoesNotReturn();
    }
  }
}

/// Not SimplifyCFG, which also merges the accesses of two arms.
void pruneBlocks(Function& function) {
  removeUnreachableBlocks(function);
  for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
}

void runPasses(Function& function) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return TargetLibraryAnalysis(); });
  FunctionPassManager passes;
  passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  passes.addPass(SCCPPass());
  passes.addPass(InstSimplifyPass());
  passes.run(function, analyses);
}

}  // namespace

void fold(Function& function) {
  unsigned before = 0;
  do {
    before = function.getInstructionCount();
    pinLoads(function);
    foldCalls(function);
    runPasses(function);
    pruneBlocks(function);
  } while (function.getInstructionCount() < before);
}

}  // namespace smemlint::audit
