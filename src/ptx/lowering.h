#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>
#include "smemlint/ptx/assembly.h"
#include "smemlint/ptx/syntax.h"

namespace smemlint::ptx {

/// Lowers one `asm` statement. The members are in the files of this folder, as the headings say.
class PtxLowering {
 public:
  PtxLowering(ir::Builder& build, SiteMaker site, llvm::ArrayRef<ir::Value> operands, std::size_t outputs)
      : build_(build), makeSite_(site), operands_(operands), outputs_(outputs) {}

  void lower(llvm::StringRef assembly);

 private:
  [[nodiscard]] ir::SiteId here(ir::Site details = {}) const { return makeSite_(std::move(details)); }

  ir::Value term(llvm::StringRef text);
  /// Reads from the front of the text, up to an operator that binds no tighter than `precedence`.
  ir::Value expression(llvm::StringRef& text, unsigned precedence);
  ir::Value primary(llvm::StringRef& text);
  ir::Value named(llvm::StringRef word);
  ir::Value specialRegister(llvm::StringRef name);
  ir::Value addressIn(const Operand& operand, bool shared);
  void assign(llvm::StringRef target, ir::Value value);
  static std::size_t firstAddress(const Instruction& instruction);

  // These consume what they read: operands.cpp.
  /// The terms of an operand. A register of 128 bits is kept as two.
  static std::vector<std::string> partsOf(Instruction& instruction, std::size_t position);
  ir::Value input(Instruction& instruction, std::size_t position, ir::Type type);
  ir::Value address(Instruction& instruction, std::size_t position, bool shared);
  /// `second` goes to the predicate of a `value|predicate` pair.
  void output(Instruction& instruction, ir::Value value, ir::Value second = ir::kNoValue);
  void unknownOutputs(Instruction& instruction, ir::UnknownKind kind, llvm::ArrayRef<ir::Value> inputs);
  /// The next type that the IR can compute with.
  static std::optional<ir::Type> takeType(Instruction& instruction);
  /// Any other type counts as its bits, and b128 as two halves.
  static ir::Type takeStoredType(Instruction& instruction);
  /// The next state space, if there is one. Returns whether it is shared.
  static bool takeSpace(Instruction& instruction);
  /// An instruction that has nothing but the ordering and the scope.
  static ir::Instr takeOrdering(Instruction& instruction);
  static void takeCacheHints(Instruction& instruction);

  // control.cpp
  void lower(llvm::ArrayRef<Instruction> all, std::size_t first, std::size_t end);
  void lowerGuarded(const Instruction& instruction, std::size_t position);

  // table.cpp
  /// Emits what an instruction does, and returns whether it knows the form.
  using Handler = bool (PtxLowering::*)(Instruction&);
  struct Row;
  static const Row* rowOf(llvm::StringRef name);
  void lowerInstruction(Instruction instruction);
  void unmodelled(Instruction& instruction, const Row* row, const std::string& reason);
  bool control(Instruction& instruction);
  bool hint(Instruction& instruction);
  void caveat(ir::LedgerKind kind, llvm::StringRef message);
  void emit(ir::Op op, llvm::ArrayRef<ir::Value> args);
  void emit(ir::Op op, ir::Transfer transfer, llvm::ArrayRef<ir::Value> args, std::uint32_t align = 1);
  void touch(ir::TouchKind kind, ir::Value start, std::uint32_t bytes, std::uint32_t align);
  /// Consumes `.sync.aligned`, by which all lanes of a warp must run the instruction together.
  void needWholeWarp(Instruction& instruction);

  // values.cpp
  bool arithmetic(Instruction& instruction);
  bool selection(Instruction& instruction);
  bool conversion(Instruction& instruction);
  bool addressConversion(Instruction& instruction);
  bool spaceTest(Instruction& instruction);
  ir::Value math(ir::MathFunction function, ir::Value operand);
  bool bitOperation(Instruction& instruction);
  bool move(Instruction& instruction);
  bool comparison(Instruction& instruction);

  // warps.cpp
  bool activeMask(Instruction& instruction);
  bool reduction(Instruction& instruction);
  bool election(Instruction& instruction);
  bool match(Instruction& instruction);
  bool vote(Instruction& instruction);
  bool shuffle(Instruction& instruction);

  // memory.cpp
  bool loadOrStore(Instruction& instruction);
  bool bulkZero(Instruction& instruction);
  bool atomic(Instruction& instruction);
  bool tensorMap(Instruction& instruction);

  // barriers.cpp
  bool fence(Instruction& instruction);
  bool proxyFence(Instruction& instruction);
  bool barrier(Instruction& instruction);
  bool clusterBarrier(Instruction& instruction);
  bool votingBarrier(Instruction& instruction, bool aligned);
  bool mbarrier(Instruction& instruction);

  // async.cpp
  /// How the bytes of an asynchronous write get to shared memory.
  struct Delivery {
    ir::Transfer transfer = ir::Transfer::BulkLoad;
    ir::Value bytes = ir::kNoValue;
    std::uint32_t align = 1;
    bool reduces = false;
  };
  bool asyncCopy(Instruction& instruction);
  bool threadCopy(Instruction& instruction);
  bool bulkCopy(Instruction& instruction);
  ir::Value tensorBytes(Instruction& instruction, std::size_t position);
  void bulkLoad(Instruction& instruction, const Delivery& delivery, std::size_t barrierAt,
                std::size_t maskAt);
  bool asyncStore(Instruction& instruction);
  bool cancelCluster(Instruction& instruction);
  /// An asynchronous write that signals an mbarrier when it ends.
  void deliver(const Delivery& delivery, ir::Value target, ir::Value mbarrier);
  static bool takeReduction(Instruction& instruction);
  /// Consumes `.cta_group`, and returns whether it names a pair of blocks.
  static bool takeBlockPair(Instruction& instruction);

  // matrices.cpp
  bool moveMatrix(Instruction& instruction);
  bool warpMatrix(Instruction& instruction);
  bool warpProduct(Instruction& instruction);
  bool resizeRegisters(Instruction& instruction);

  // tensor_cores.cpp
  bool warpgroupProduct(Instruction& instruction);
  bool startWarpgroupProduct(Instruction& instruction);
  bool tensorCore(Instruction& instruction);
  bool tensorCoreProduct(Instruction& instruction);
  bool tensorCoreCopy(Instruction& instruction);
  bool tensorCoreCommit(Instruction& instruction);
  bool tensorMemory(Instruction& instruction);

  struct Matrix {
    ir::Value descriptor;
    ir::Value rows;
    ir::Value transposedElement;
    ir::Value depth = ir::kNoValue;  ///< The bytes of a row, if not the usual 32.
    bool inPair = false;             ///< Both blocks of a pair hold such an operand.
    bool byWarp = false;             ///< Each warp reads a quarter of the rows.
  };
  void readMatrix(ir::Transfer transfer, const Matrix& operand);

  ir::Builder& build_;
  SiteMaker makeSite_;
  llvm::ArrayRef<ir::Value> operands_;
  std::size_t outputs_;
  llvm::StringMap<ir::Value> registers_;
  std::map<std::size_t, std::size_t> jumps_;  ///< From the position of each branch to that of its label.
  /// The open scopes that a jump to a position leaves: forwards, and backwards.
  std::map<std::size_t, ir::Scope> ahead_, again_;
};

}  // namespace smemlint::ptx
