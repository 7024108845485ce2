#include "pointees.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace smemlint::audit {
namespace {

using namespace llvm;

bool canHoldAddress(const Type& type) {
  return type.isPointerTy() || type.isAggregateType() || type.isIntegerTy(32) || type.isIntegerTy(64);
}

/// Whether an object holds nothing but what this function puts there, or its initialiser.
bool isClosed(const Value* object) {
  const auto* variable = dyn_cast_or_null<GlobalVariable>(object);
  return variable != nullptr ? variable->isConstant() || isSharedVariable(variable)
                             : isa_and_nonnull<AllocaInst>(object);
}

}  // namespace

bool isSharedVariable(const Value* value) {
  const auto* variable = dyn_cast_or_null<GlobalVariable>(value);
  return variable != nullptr && variable->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

bool isClassTest(const Function& function) {
  return is_contained({Intrinsic::type_test, Intrinsic::public_type_test}, function.getIntrinsicID());
}

Pointees::Pointees(Function& function) : layout_(function.getDataLayout()) {
  for (GlobalVariable& variable : function.getParent()->globals()) {
    if (variable.hasInitializer()) initialize(variable, 0, *variable.getInitializer());
  }
  do {
    changed_ = false;
    for (Instruction& instruction : instructions(function)) propagate(instruction);
  } while (changed_);
}

bool Pointees::mayBeShared(Value& value) const {
  const Targets targets = of(value);
  return any_of(targets.keys(), isSharedVariable);
}

bool Pointees::isOnlyShared(Value& value) const {
  const Targets targets = of(value);
  return !targets.empty() && all_of(targets.keys(), isSharedVariable);
}

std::vector<Function*> Pointees::functions(Value& value) const {
  std::vector<Function*> found;
  for (const auto& [object, offset] : of(value)) {
    if (auto* function = dyn_cast_or_null<Function>(object)) found.push_back(function);
  }
  return found;
}

Pointees::Targets Pointees::of(Value& value) const {
  return isa<Instruction>(value) ? values_.lookup(&value) : derive(value);
}

Pointees::Targets Pointees::derive(Value& value) const {
  Targets targets;
  if (!canHoldAddress(*value.getType())) return targets;
  if (isa<GlobalValue, AllocaInst, Argument>(value)) {
    if (!value.getType()->isIntegerTy()) targets[&value] = 0;
    return targets;
  }
  if (auto* element = dyn_cast<GEPOperator>(&value)) {
    APInt distance(layout_.getIndexTypeSizeInBits(value.getType()), 0);
    const bool known = element->accumulateConstantOffset(layout_, distance);
    return moved(of(*element->getPointerOperand()), known ? Offset(distance.getSExtValue()) : std::nullopt);
  }
  if (auto* call = dyn_cast<CallBase>(&value)) return resultOf(*call);
  auto* user = dyn_cast<User>(&value);
  if (user == nullptr) return targets;
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(value)) return load(*user->getOperand(0), value);

  const unsigned opcode = Operator::getOpcode(user);
  // The distance between two addresses points nowhere.
  if (opcode == Instruction::Sub && !of(*user->getOperand(1)).empty()) return targets;
  for (Value* operand : user->operands()) merge(targets, of(*operand));
  return Instruction::isBinaryOp(opcode) ? moved(std::move(targets), std::nullopt) : targets;
}

/// An instruction may convert an address, and a function may also allocate.
Pointees::Targets Pointees::resultOf(CallBase& call) const {
  Targets targets;
  if (call.getType()->isPointerTy() || call.doesNotAccessMemory() || call.isInlineAsm()) {
    for (Value* argument : call.args()) merge(targets, moved(of(*argument), std::nullopt));
  }
  if (call.getType()->isPointerTy() || !targets.empty()) targets[&call] = 0;
  return targets;
}

Pointees::Targets Pointees::load(Value& address, const Value& result) const {
  Targets targets;
  for (const auto& [object, offset] : of(address)) {
    if (result.getType()->isPointerTy() && !isClosed(object)) targets[nullptr] = std::nullopt;
    const auto slots = contents_.find(object);
    if (slots == contents_.end()) continue;
    for (const auto& [slot, held] : slots->second) {
      if (!offset || !slot || slot == offset || result.getType()->isAggregateType()) merge(targets, held);
    }
  }
  return targets;
}

void Pointees::initialize(Value& variable, std::int64_t offset, Constant& value) {
  if (!isa<ConstantAggregate>(value)) {
    if (const Targets targets = of(value); !targets.empty()) contents_[&variable][offset] = targets;
    return;
  }
  auto* record = dyn_cast<StructType>(value.getType());
  for (const Use& part : value.operands()) {
    const unsigned index = part.getOperandNo();
    const std::uint64_t start = record != nullptr ? layout_.getStructLayout(record)->getElementOffset(index)
                                                  : layout_.getTypeAllocSize(part->getType()) * index;
    initialize(variable, offset + static_cast<std::int64_t>(start), *cast<Constant>(part));
  }
}

void Pointees::propagate(Instruction& instruction) {
  if (auto* plain = dyn_cast<StoreInst>(&instruction))
    store(*plain->getPointerOperand(), *plain->getValueOperand());
  else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    store(*instruction.getOperand(0), *instruction.getOperand(instruction.getNumOperands() - 1));
  else if (auto* transfer = dyn_cast<MemTransferInst>(&instruction))
    copy(*transfer);
  else if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
           call != nullptr && isClassTest(*call->getCalledFunction()))
    addVirtualTables(*call);
  if (const Targets targets = derive(instruction); !targets.empty())
    changed_ |= merge(values_[&instruction], targets);
}

void Pointees::store(Value& address, Value& value) {
  const Targets held = of(value);
  if (held.empty()) return;
  for (const auto& [object, offset] : of(address))
    changed_ |= merge(contents_[object][value.getType()->isAggregateType() ? std::nullopt : offset], held);
}

void Pointees::copy(MemTransferInst& transfer) {
  const auto* length = dyn_cast<ConstantInt>(transfer.getLength());
  for (const auto& [source, from] : of(*transfer.getRawSource())) {
    // A copy, since the source may be among the destinations.
    std::map<Offset, Targets> slots = contents_[source];
    if (!isClosed(source)) slots[std::nullopt][nullptr] = std::nullopt;
    for (const auto& [slot, held] : slots) {
      const bool exact = length != nullptr && from && slot;
      if (exact && (*slot < *from || *slot - *from >= length->getSExtValue())) continue;
      for (const auto& [target, to] :
           moved(of(*transfer.getRawDest()), exact ? Offset(*slot - *from) : Offset()))
        changed_ |= merge(contents_[target][to], held);
    }
  }
}

/// An object from outside may be of any class that derives from the one named.
void Pointees::addVirtualTables(CallBase& test) {
  Value& pointer = *test.getArgOperand(0);
  if (!of(pointer).contains(nullptr)) return;
  const Metadata* named = cast<MetadataAsValue>(test.getArgOperand(1))->getMetadata();
  Targets tables;
  for (GlobalVariable& table : test.getModule()->globals()) {
    SmallVector<MDNode*> bases;
    table.getMetadata(LLVMContext::MD_type, bases);
    for (const MDNode* base : bases) {
      if (base->getOperand(1) == named)
        tables[&table] = mdconst::extract<ConstantInt>(base->getOperand(0))->getSExtValue();
    }
  }
  changed_ |= merge(values_[&pointer], tables);
}

/// Two offsets into one object become anywhere in it, so that a pointer that a loop advances settles.
bool Pointees::merge(Targets& into, const Targets& from) {
  bool changed = false;
  for (const auto& [object, offset] : from) {
    const auto [entry, added] = into.try_emplace(object, offset);
    const bool widens = entry->second && entry->second != offset;
    if (widens) entry->second.reset();
    changed |= added || widens;
  }
  return changed;
}

Pointees::Targets Pointees::moved(Targets targets, Offset distance) {
  for (Offset& offset : targets.values())
    offset = offset && distance ? Offset(*offset + *distance) : Offset();
  return targets;
}

}  // namespace smemlint::audit
