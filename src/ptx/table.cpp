/// Finds the model of each PTX instruction, and accounts for those that it does not fit.

#include <fmt/format.h>

#include "lowering.h"
#include "smemlint/ptx/warps.h"

namespace smemlint::ptx {

using ir::Op;
using ir::Value;
using llvm::StringRef;

namespace {

/// What an instruction may do in a form that has no model.
enum class Harm : std::uint8_t {
  Value,     ///< Compute its result from its operands.
  Access,    ///< Also use the memory at its addresses.
  Anything,  ///< Also synchronise, or reach shared memory through a descriptor.
};

}  // namespace

struct PtxLowering::Row {
  Handler handler = nullptr;
  Harm harm = Harm::Value;
};

const PtxLowering::Row* PtxLowering::rowOf(StringRef name) {
  static const llvm::StringMap<Row> kRows = [] {
    using P = PtxLowering;
    llvm::StringMap<Row> rows;
    const auto add = [&](Handler handler, Harm harm, Names names) {
      for (const StringRef each : names) rows[each] = {handler, harm};
    };
    add(&P::arithmetic, Harm::Value,
        {"add", "sub", "mul", "mad", "fma", "div", "rem", "and", "or", "xor", "shl", "shr", "min", "max"});
    add(&P::bitOperation, Harm::Value,
        {"abs", "popc", "clz", "brev", "not", "neg", "prmt", "bfe", "bfi", "lop3", "shf", "vshl", "vshr"});
    add(&P::selection, Harm::Value, {"selp"});
    add(&P::conversion, Harm::Value, {"cvt"});
    add(&P::addressConversion, Harm::Value, {"cvta", "mapa", "getctarank"});
    add(&P::spaceTest, Harm::Value, {"isspacep"});
    add(&P::move, Harm::Value, {"mov"});
    add(&P::comparison, Harm::Value, {"setp"});
    add(&P::activeMask, Harm::Value, {"activemask"});
    add(nullptr, Harm::Value,
        {"addc",  "subc",  "madc",    "mul24",  "mad24",     "sad",       "bfind", "fns",
         "szext", "bmsk",  "dp4a",    "dp2a",   "cnot",      "clmad",     "testp", "copysign",
         "rcp",   "sqrt",  "rsqrt",   "sin",    "cos",       "lg2",       "ex2",   "tanh",
         "set",   "slct",  "istypep", "vadd",   "vsub",      "vabsdiff",  "vmin",  "vmax",
         "vmad",  "vset",  "vadd2",   "vsub2",  "vavrg2",    "vabsdiff2", "vmin2", "vmax2",
         "vset2", "vadd4", "vsub4",   "vavrg4", "vabsdiff4", "vmin4",     "vmax4", "vset4"});

    add(&P::loadOrStore, Harm::Access, {"ld", "ldu", "st"});
    add(&P::atomic, Harm::Access, {"atom", "red"});
    add(&P::tensorMap, Harm::Access, {"tensormap"});
    add(&P::cancelCluster, Harm::Access, {"clusterlaunchcontrol"});
    add(&P::hint, Harm::Access,
        {"prefetch", "prefetchu", "applypriority", "nanosleep", "griddepcontrol", "pmevent"});
    add(nullptr, Harm::Access,
        {"createpolicy", "discard", "multimem", "tex", "tld4", "txq", "suld", "sust", "sured", "suq"});

    add(&P::control, Harm::Anything, {"trap", "brkpt", "exit", "call", "ret", "brx"});
    add(&P::reduction, Harm::Anything, {"redux"});
    add(&P::election, Harm::Anything, {"elect"});
    add(&P::match, Harm::Anything, {"match"});
    add(&P::vote, Harm::Anything, {"vote"});
    add(&P::shuffle, Harm::Anything, {"shfl"});
    add(&P::fence, Harm::Anything, {"fence", "membar"});
    add(&P::barrier, Harm::Anything, {"bar", "barrier"});
    add(&P::mbarrier, Harm::Anything, {"mbarrier"});
    add(&P::asyncCopy, Harm::Anything, {"cp"});
    add(&P::moveMatrix, Harm::Anything, {"ldmatrix", "stmatrix"});
    add(&P::warpMatrix, Harm::Anything, {"wmma"});
    add(&P::warpProduct, Harm::Anything, {"mma", "movmatrix"});
    add(&P::resizeRegisters, Harm::Anything, {"setmaxnreg"});
    add(&P::warpgroupProduct, Harm::Anything, {"wgmma"});
    add(&P::tensorCore, Harm::Anything, {"tcgen05"});
    return rows;
  }();
  const auto found = kRows.find(name);
  return found != kRows.end() ? &found->second : nullptr;
}

bool holdsBlockBarrier(StringRef assembly) {
  const std::string code = withoutComments(assembly);
  return llvm::any_of(parse(code), [](const Instruction& instruction) {
    return (instruction.name() == "bar" && !instruction.has("warp")) || instruction.name() == "barrier";
  });
}

/// A part that the model has left over may change all that the instruction does, so the model is taken back.
void PtxLowering::lowerInstruction(Instruction instruction) {
  instruction.splice([&](StringRef placeholder) { return build_.constantOf(term(placeholder)); });
  const Row* row = rowOf(instruction.name());
  ir::Code& code = build_.program().code;
  const std::size_t start = code.size();
  const bool known = row != nullptr && row->handler != nullptr && (this->*row->handler)(instruction);
  const std::optional<std::string> leftover = known ? instruction.leftover() : std::nullopt;
  if (known && !leftover) return;
  code.resize(start);
  unmodelled(instruction, row,
             fmt::format("{}the PTX instruction {} is not modelled", leftover ? *leftover + " of " : "",
                         instruction.opcode()));
}

void PtxLowering::unmodelled(Instruction& instruction, const Row* row, const std::string& reason) {
  const StringRef name = instruction.name();
  llvm::SmallVector<Value> inputs;
  llvm::SmallVector<Value> addresses;
  for (std::size_t position = 0; position < instruction.operandCount(); ++position) {
    const Operand& operand = instruction.peek(position);
    if (operand.isAddress)
      addresses.push_back(addressIn(operand, instruction.has("shared") || instruction.has("shared::")));
    if (position == 0 && !operand.isAddress) continue;
    for (const StringRef text : operand.terms) inputs.push_back(term(text));
  }
  const bool unforeseeable = row == nullptr || row->harm == Harm::Anything;
  if (row != nullptr && row->harm == Harm::Anything)
    build_.opaque(ir::OpaqueKind::Anything, reason, here());
  else if (!addresses.empty())
    build_.opaque(ir::OpaqueKind::Pointers, reason, here(), addresses);
  // An instruction that is newer than this table may wait for other threads, for all that is known.
  if (row == nullptr) caveat(ir::LedgerKind::RoughModel, reason);

  const bool takesCarry = llvm::is_contained({"addc", "subc", "madc"}, name);
  const bool symmetric = llvm::is_contained({"add", "mul", "min", "max"}, name);
  unknownOutputs(instruction,
                 unforeseeable || takesCarry ? ir::UnknownKind::Lost
                 : !addresses.empty()        ? ir::UnknownKind::Data
                 : symmetric                 ? ir::UnknownKind::Function
                                             : ir::UnknownKind::Ordered,
                 inputs);
}

bool PtxLowering::control(Instruction& instruction) {
  const StringRef name = instruction.name();
  if (name == "trap" || name == "brkpt" || name == "exit") {
    emit(name == "exit" ? Op::Exit : Op::Abort, {});
    return true;
  }
  instruction.takeAll();
  build_.opaque(ir::OpaqueKind::Control, "a jump in inline PTX is not modelled", here());
  return true;
}

/// In any form, these bear only on caches, on timing or on other grids.
bool PtxLowering::hint(Instruction& instruction) {  // NOLINT(readability-convert-member-functions-to-static)
  instruction.takeAll();
  return true;
}

void PtxLowering::caveat(ir::LedgerKind kind, StringRef message) { build_.caveat(kind, message, here()); }

void PtxLowering::emit(Op op, llvm::ArrayRef<Value> args) {
  build_.emit({.op = op, .site = here(), .args = {args.begin(), args.end()}});
}

void PtxLowering::emit(Op op, ir::Transfer transfer, llvm::ArrayRef<Value> args, std::uint32_t align) {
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

void PtxLowering::needWholeWarp(Instruction& instruction) {
  instruction.allow({"sync", "aligned"});
  gatherWarp(build_, ir::Gathering::WholeWarp, here());
}

}  // namespace smemlint::ptx
