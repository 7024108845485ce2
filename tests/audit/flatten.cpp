#include "flatten.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "fold.h"
#include "pointees.h"

namespace smemlint::audit {
namespace {

using namespace llvm;

/// Over all the inlining for one kernel.
constexpr std::size_t kMaxInstructions = 10'000'000;

/// Last first, so that splitting a block at each of them moves few instructions.
std::vector<CallBase*> callsIn(Function& function) {
  std::vector<CallBase*> calls;
  for (Instruction& instruction : reverse(instructions(function))) {
    if (auto* call = dyn_cast<CallBase>(&instruction)) calls.push_back(call);
  }
  return calls;
}

/// How many of the calls that lead to this one go to the same function.
unsigned recursionDepth(const CallBase& call, const Function& callee) {
  unsigned depth = 0;
  for (const DILocation* at = call.getDebugLoc(); at != nullptr; at = at->getInlinedAt())
    depth += at->getScope()->getSubprogram() == callee.getSubprogram() ? 1 : 0;
  return depth;
}

/// Turns each indirect call into a choice among direct ones.
bool resolveIndirectCalls(Function& function) {
  std::vector<CallBase*> calls = callsIn(function);
  std::erase_if(calls, [](const CallBase* call) { return !call->isIndirectCall(); });
  if (calls.empty()) return false;
  const Pointees pointees(function);
  std::vector<std::pair<CallBase*, std::vector<Function*>>> choices;
  for (CallBase* call : calls) {
    std::vector<Function*> targets = pointees.functions(*call->getCalledOperand());
    std::erase_if(targets, [&](Function* target) { return !isLegalToPromote(*call, target); });
    if (!targets.empty()) choices.emplace_back(call, std::move(targets));
  }
  for (const auto& [call, targets] : choices) {
    for (Function* target : drop_end(targets)) promoteCallWithIfThenElse(*call, target);
    promoteCall(*call, targets.back());
  }
  return !choices.empty();
}

/// Works from the leaves up, so that wrappers and dead arms are gone before they are copied.
class Flattener {
 public:
  bool run(Function& root) {
    prepare(root);
    open_.insert(&root);
    while (fits() && (inlineCalls(root) || resolveIndirectCalls(root))) fold(root);
    return fits();
  }

 private:
  [[nodiscard]] bool fits() const { return copied_ <= kMaxInstructions; }

  void prepare(Function& function) {
    if (!prepared_.insert(&function).second) return;
    open_.insert(&function);
    fold(function);
    if (inlineCalls(function) && fits()) fold(function);
    open_.erase(&function);
  }

  bool inlineCalls(Function& caller) {
    bool changed = false;
    for (CallBase* call : callsIn(caller)) {
      Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration() || open_.contains(callee) ||
          recursionDepth(*call, *callee) > 1)
        continue;
      prepare(*callee);
      copied_ += callee->getInstructionCount();
      if (!fits()) break;
      InlineFunctionInfo info;
      changed |= InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false)
                     .isSuccess();
    }
    return changed;
  }

  DenseSet<const Function*> prepared_;
  DenseSet<const Function*> open_;
  std::size_t copied_ = 0;
};

}  // namespace

bool flatten(Function& root) { return Flattener().run(root); }

}  // namespace smemlint::audit
