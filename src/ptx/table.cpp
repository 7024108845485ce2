/// Dispatches each PTX instruction to its handler, or to a conservative fallback.

#include <fmt/format.h>

#include "lowering.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::ptx {

/// The worst that an instruction may do when its handler does not support its modifiers or operands.
enum class UnmodelledEffects : std::uint8_t {
  None,      ///< Only computes its result from its operands.
  Access,    ///< Also accesses the memory at its addresses.
  Anything,  ///< Also synchronises, or reaches shared memory through a descriptor.
};

struct PtxLowering::OpcodeEntry {
  Handler handler = nullptr;
  UnmodelledEffects effects = UnmodelledEffects::None;
};

const PtxLowering::OpcodeEntry* PtxLowering::modelOf(StringRef name) {
  static const llvm::StringMap<OpcodeEntry> kModels = [] {
    using P = PtxLowering;
    llvm::StringMap<OpcodeEntry> models;
    UnmodelledEffects effects = UnmodelledEffects::None;
    const auto add = [&](Handler handler, Names names) {
      for (const StringRef each : names) models[each] = {handler, effects};
    };
    add(&P::arithmetic,
        {"add", "sub", "mul", "mad", "fma", "div", "rem", "and", "or", "xor", "shl", "shr", "min", "max"});
    add(&P::bitOperation,
        {"abs", "popc", "clz", "brev", "not", "neg", "prmt", "bfe", "bfi", "lop3", "shf", "vshl", "vshr"});
    add(&P::selection, {"selp"});
    add(&P::conversion, {"cvt"});
    add(&P::addressConversion, {"cvta", "mapa", "getctarank"});
    add(&P::spaceTest, {"isspacep"});
    add(&P::move, {"mov"});
    add(&P::comparison, {"setp"});
    add(&P::activeMask, {"activemask"});
    add(nullptr, {"addc",  "subc",  "madc",    "mul24",  "mad24",     "sad",       "bfind", "fns",
                  "szext", "bmsk",  "dp4a",    "dp2a",   "cnot",      "clmad",     "testp", "copysign",
                  "rcp",   "sqrt",  "rsqrt",   "sin",    "cos",       "lg2",       "ex2",   "tanh",
                  "set",   "slct",  "istypep", "vadd",   "vsub",      "vabsdiff",  "vmin",  "vmax",
                  "vmad",  "vset",  "vadd2",   "vsub2",  "vavrg2",    "vabsdiff2", "vmin2", "vmax2",
                  "vset2", "vadd4", "vsub4",   "vavrg4", "vabsdiff4", "vmin4",     "vmax4", "vset4"});

    effects = UnmodelledEffects::Access;
    add(&P::loadOrStore, {"ld", "ldu", "st"});
    add(&P::atomic, {"atom", "red"});
    add(&P::tensorMap, {"tensormap"});
    add(&P::cancelCluster, {"clusterlaunchcontrol"});
    add(&P::hint, {"prefetch", "prefetchu", "applypriority", "nanosleep", "griddepcontrol", "pmevent"});
    add(nullptr,
        {"createpolicy", "discard", "multimem", "tex", "tld4", "txq", "suld", "sust", "sured", "suq"});

    effects = UnmodelledEffects::Anything;
    add(&P::control, {"trap", "brkpt", "exit", "call", "ret", "brx"});
    add(&P::reduction, {"redux"});
    add(&P::election, {"elect"});
    add(&P::match, {"match"});
    add(&P::vote, {"vote"});
    add(&P::shuffle, {"shfl"});
    add(&P::fence, {"fence", "membar"});
    add(&P::barrier, {"bar", "barrier"});
    add(&P::mbarrier, {"mbarrier"});
    add(&P::asyncCopy, {"cp"});
    add(&P::moveMatrix, {"ldmatrix", "stmatrix"});
    add(&P::warpMatrix, {"wmma"});
    add(&P::warpProduct, {"mma", "movmatrix"});
    add(&P::resizeRegisters, {"setmaxnreg"});
    add(&P::warpgroupProduct, {"wgmma"});
    add(&P::tensorCore, {"tcgen05"});
    return models;
  }();
  const auto found = kModels.find(name);
  return found != kModels.end() ? &found->second : nullptr;
}

bool holdsBlockBarrier(StringRef assembly) {
  const std::string code = withoutComments(assembly);
  return llvm::any_of(parse(code), [](const Instruction& instruction) {
    return (instruction.name() == "bar" && !instruction.has("warp")) || instruction.name() == "barrier";
  });
}

/// Runs an instruction's handler, and discards the emitted IR if it left a modifier or an operand unconsumed.
void PtxLowering::lowerInstruction(Instruction instruction) {
  instr_ = &instruction;
  instr_->splice([&](StringRef placeholder) { return build_.constantOf(term(placeholder)); });
  const OpcodeEntry* model = modelOf(instr_->name());
  ir::Code& code = build_.program().code;
  const std::size_t start = code.size();
  const bool known = model != nullptr && model->handler != nullptr && (this->*model->handler)();
  const std::optional<std::string> leftover = known ? instr_->leftover() : std::nullopt;
  if (known && !leftover) return;
  code.resize(start);
  unmodelled(model, fmt::format("{}the PTX instruction {} is not modelled",
                                leftover ? *leftover + " of " : "", instr_->opcode()));
}

void PtxLowering::unmodelled(const OpcodeEntry* model, const std::string& reason) {
  const StringRef name = instr_->name();
  llvm::SmallVector<Value> inputs;
  llvm::SmallVector<Value> addresses;
  for (std::size_t position = 0; position < instr_->operandCount(); ++position) {
    const Operand& operand = instr_->peek(position);
    if (operand.isAddress)
      addresses.push_back(addressIn(operand, instr_->has("shared") || instr_->has("shared::")));
    if (position == 0 && !operand.isAddress) continue;
    for (const StringRef text : operand.terms) inputs.push_back(term(text));
  }
  const bool unforeseeable = model == nullptr || model->effects == UnmodelledEffects::Anything;
  if (model != nullptr && model->effects == UnmodelledEffects::Anything)
    build_.opaque(ir::OpaqueKind::Anything, reason, here());
  else if (!addresses.empty())
    build_.opaque(ir::OpaqueKind::Pointers, reason, here(), addresses);
  // An instruction missing from the table might synchronise.
  if (model == nullptr) caveat(ir::LedgerKind::RoughModel, reason);

  const bool takesCarry = llvm::is_contained({"addc", "subc", "madc"}, name);
  const bool symmetric = llvm::is_contained({"add", "mul", "min", "max"}, name);
  unknownOutputs(unforeseeable || takesCarry ? ir::UnknownKind::Lost
                 : !addresses.empty()        ? ir::UnknownKind::Data
                 : symmetric                 ? ir::UnknownKind::Function
                                             : ir::UnknownKind::Ordered,
                 inputs);
}

bool PtxLowering::control() {
  const StringRef name = instr_->name();
  if (name == "trap" || name == "brkpt" || name == "exit") {
    emit(name == "exit" ? Op::Exit : Op::Abort, {});
    return true;
  }
  instr_->takeAll();
  build_.opaque(ir::OpaqueKind::Control, "a jump in inline PTX is not modelled", here());
  return true;
}

/// Ignores an instruction that affects only caches, timing or other grids.
bool PtxLowering::hint() {
  instr_->takeAll();
  return true;
}

void PtxLowering::caveat(ir::LedgerKind kind, StringRef message) { build_.caveat(kind, message, here()); }

void PtxLowering::emit(Op op, llvm::ArrayRef<Value> args) {
  build_.emit({.op = op, .site = here(), .args = {args.begin(), args.end()}});
}

void PtxLowering::emit(Op op, ir::AsyncKind transfer, llvm::ArrayRef<Value> args, std::uint32_t align) {
  build_.emit({.op = op,
               .mode = ir::mode(transfer),
               .site = here({.align = align}),
               .args = {args.begin(), args.end()}});
}

void PtxLowering::touch(ir::TouchKind kind, Value start, std::uint32_t bytes, std::uint32_t align) {
  build_.emit({.op = Op::Touch,
               .mode = ir::mode(kind),
               .site = here({.bytes = bytes, .align = align}),
               .args = {start, build_.u32(bytes)}});
}

void PtxLowering::convergeWarp() {
  instr_->allow({"sync", "aligned"});
  gatherWarp(build_, ir::ConvergeKind::WholeWarp, here());
}

}  // namespace smemlint::ptx
