#pragma once

#include <map>
#include "smemlint/ptx/assembly.h"
#include "smemlint/ptx/syntax.h"

namespace smemlint::ptx {

using ir::AsyncKind;
using ir::Op;
using ir::Type;
using ir::Value;
using llvm::StringRef;

/// Lowers one `asm` statement. The headings below name the file that defines each group of members.
class PtxLowering {
 public:
  PtxLowering(ir::Builder& build, SiteMaker site, llvm::ArrayRef<Value> operands, std::size_t outputs)
      : build_(build), makeSite_(site), operands_(operands), outputs_(outputs) {}

  void lower(StringRef assembly);

 private:
  [[nodiscard]] ir::SiteId here(ir::Site details = {}) const { return makeSite_(std::move(details)); }

  Value term(StringRef text);
  /// Parses an expression off the front of `text`, up to an operator no tighter than `precedence`.
  Value expression(StringRef& text, unsigned precedence);
  Value primary(StringRef& text);
  Value named(StringRef word);
  Value specialRegister(StringRef name);
  Value addressIn(const Operand& operand, bool shared);
  void assign(StringRef target, Value value);
  std::size_t firstAddress();

  // operands.cpp: these functions consume the operands and modifiers that they read.
  /// The terms of an operand. A 128-bit register yields two.
  std::vector<std::string> partsOf(std::size_t position);
  Value input(std::size_t position, Type type);
  Value address(std::size_t position, bool shared);
  /// `second` goes to the predicate of a `value|predicate` pair.
  void output(Value value, Value second = ir::kNoValue);
  void unknownOutputs(ir::UnknownKind kind, llvm::ArrayRef<Value> inputs);
  /// Assigns unknown per-thread data to the outputs.
  void dataOutputs() { unknownOutputs(ir::UnknownKind::Data, build_.builtin(ir::Builtin::ThreadRank)); }
  /// Consumes the next type modifier that the IR supports.
  std::optional<Type> takeType();
  /// Like takeType, but maps other types to integers of their size, and b128 to two U64.
  Type takeStoredType();
  /// Consumes the next state space, if any. Returns whether it is shared.
  bool takeSpace();
  /// Consumes the memory order and scope, and returns an Instr with only those set.
  ir::Instr takeOrdering();
  void takeCacheHints();

  // control.cpp
  void lower(llvm::ArrayRef<Instruction> all, std::size_t first, std::size_t end);
  void lowerGuarded(const Instruction& instruction, std::size_t position);

  // table.cpp
  /// Emits the IR of the current instruction. Returns false if its form has no model.
  using Handler = bool (PtxLowering::*)();
  struct OpcodeEntry;
  static const OpcodeEntry* modelOf(StringRef name);
  void lowerInstruction(Instruction instruction);
  void unmodelled(const OpcodeEntry* model, const std::string& reason);
  bool control();
  bool hint();
  void caveat(ir::LedgerKind kind, StringRef message);
  void emit(Op op, llvm::ArrayRef<Value> args);
  void emit(Op op, AsyncKind transfer, llvm::ArrayRef<Value> args, std::uint32_t align = 1);
  void touch(ir::TouchKind kind, Value start, std::uint32_t bytes, std::uint32_t align);
  /// Consumes `.sync.aligned`, and makes all lanes of the warp wait for each other.
  void convergeWarp();

  // values.cpp
  bool arithmetic();
  bool selection();
  bool conversion();
  bool addressConversion();
  bool spaceTest();
  Value math(ir::MathFunction function, Value operand);
  bool bitOperation();
  Value bitResult(StringRef name, Type type);
  bool move();
  bool comparison();

  // warps.cpp
  bool activeMask();
  bool reduction();
  bool election();
  bool match();
  bool vote();
  bool shuffle();

  // memory.cpp
  bool loadOrStore();
  bool bulkZero();
  bool atomic();
  bool tensorMap();

  // barriers.cpp
  bool fence();
  bool proxyFence();
  bool barrier();
  bool clusterBarrier();
  bool votingBarrier(bool aligned);
  bool mbarrier();

  // async.cpp
  /// An asynchronous write to shared memory.
  struct AsyncWrite {
    AsyncKind transfer = AsyncKind::BulkLoad;
    Value bytes = ir::kNoValue;
    std::uint32_t align = 1;
    bool reduces = false;
  };
  bool asyncCopy();
  bool threadCopy();
  bool bulkCopy();
  Value tensorBytes(std::size_t position);
  void bulkLoad(const AsyncWrite& write, std::size_t barrierAt, std::size_t maskAt);
  bool asyncStore();
  bool cancelCluster();
  /// Emits an asynchronous write that signals `mbarrier` on completion.
  void emitAsyncWrite(const AsyncWrite& write, Value target, Value mbarrier);
  bool takeReduction();
  /// Consumes `.cta_group`, and returns whether it names a pair of blocks.
  bool takeBlockPair();

  // matrices.cpp
  bool moveMatrix();
  bool warpMatrix();
  bool warpProduct();
  bool resizeRegisters();

  // tensor_cores.cpp
  bool warpgroupProduct();
  bool startWarpgroupProduct();
  bool tensorCore();
  bool tensorCoreProduct();
  bool tensorCoreCopy();
  bool tensorCoreCommit();
  bool tensorMemory();

  struct MatrixOperand {
    Value descriptor;
    Value rows;
    Value transposedElement;
    Value depth = ir::kNoValue;  ///< The bytes of a row, if not the usual 32.
    bool inPair = false;         ///< Both blocks of a pair hold this operand.
    bool byWarp = false;         ///< Each warp reads a quarter of the rows.
  };
  void readMatrix(AsyncKind transfer, const MatrixOperand& operand);

  ir::Builder& build_;
  SiteMaker makeSite_;
  llvm::ArrayRef<Value> operands_;
  std::size_t outputs_;
  Instruction* instr_ = nullptr;  ///< The instruction being lowered.
  llvm::StringMap<Value> registers_;
  std::map<std::size_t, std::size_t> jumps_;  ///< From the position of each branch to that of its label.
  /// By target position, the open scope that a forward or a backward jump breaks out of.
  std::map<std::size_t, ir::Scope> forwardScopes_, backwardScopes_;
};

}  // namespace smemlint::ptx
