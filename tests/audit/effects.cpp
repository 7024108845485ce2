#include "effects.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include "assembly.h"

namespace smemlint::audit {
namespace {

using namespace llvm;

/// By operand number. An output in a register has no argument.
std::vector<Value*> operandsOf(const CallBase& call, const InlineAsm& assembly) {
  std::vector<Value*> operands;
  unsigned next = 0;
  for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints())
    operands.push_back(constraint.hasArg() ? call.getArgOperand(next++) : nullptr);
  return operands;
}

class Collector {
 public:
  explicit Collector(const Pointees& pointees) : pointees_(pointees) {}

  std::vector<Item> run(Instruction& instruction) {
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      access(load->isAtomic() ? Effect::Atomic : Effect::Read, *load->getPointerOperand());
    else if (auto* store = dyn_cast<StoreInst>(&instruction))
      access(store->isAtomic() ? Effect::Atomic : Effect::Write, *store->getPointerOperand());
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
      access(Effect::Atomic, *instruction.getOperand(0));
    else if (auto* call = dyn_cast<CallBase>(&instruction))
      call->isInlineAsm() ? assembly(*call) : function(*call);
    return std::move(items_);
  }

 private:
  void access(Effect effect, Value& address) {
    if (pointees_.mayBeShared(address)) items_.push_back({effect, pointees_.isOnlyShared(address)});
  }

  void assembly(const CallBase& call) {
    const auto& code = *cast<InlineAsm>(call.getCalledOperand());
    const std::vector<Value*> operands = operandsOf(call, code);
    const auto mayBeShared = [&](unsigned number) {
      return number < operands.size() && operands[number] != nullptr &&
             pointees_.mayBeShared(*operands[number]);
    };
    for (const Effect effect : assemblyEffects(code.getAsmString(), mayBeShared)) items_.push_back({effect});
  }

  /// LLVM's attributes say what an intrinsic does with each pointer.
  void function(const CallBase& call) {
    static const Regex kBarrier(R"(^llvm\.nvvm\.(bar\.|barrier|mbarrier\.|cp\.async\.mbarrier\.))");
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration() || call.doesNotAccessMemory() ||
        call.onlyAccessesInaccessibleMemory())
      return;
    if (kBarrier.match(callee->getName())) {
      items_.push_back({Effect::Sync});
      return;
    }
    for (const Use& argument : call.args()) {
      const unsigned number = argument.getOperandNo();
      if (!argument->getType()->isPointerTy() || call.doesNotAccessMemory(number)) continue;
      access(call.onlyReadsMemory(number)    ? Effect::Read
             : call.onlyWritesMemory(number) ? Effect::Write
                                             : Effect::Use,
             *argument);
    }
  }

  const Pointees& pointees_;
  std::vector<Item> items_;
};

}  // namespace

std::vector<Item> effectsOf(Instruction& instruction, const Pointees& pointees) {
  return Collector(pointees).run(instruction);
}

}  // namespace smemlint::audit
