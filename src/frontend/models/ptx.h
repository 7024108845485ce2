#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>
#include "../lower/lowering.h"
#include "smemlint/frontend/ptx_syntax.h"

namespace smemlint::frontend {

/// Lowers one `asm` statement. The members are in the other files named ptx_*.cpp.
class PtxLowering {
 public:
  /// `operands` are %0, %1 and so on; the first `outputs` of them are registers to assign.
  PtxLowering(Lowering& lowering, llvm::ArrayRef<ir::Value> operands, std::size_t outputs,
              clang::SourceRange range)
      : lowering_(lowering), build_(lowering.build), operands_(operands), outputs_(outputs), range_(range) {}

  void lower(llvm::StringRef text);

 private:
  using Instruction = ptx::Instruction;

  ir::Value term(llvm::StringRef text);
  /// Reads from the front of the text, up to an operator that binds no tighter than `precedence`.
  ir::Value expression(llvm::StringRef& text, unsigned precedence);
  ir::Value primary(llvm::StringRef& text);
  ir::Value named(llvm::StringRef word);
  /// The terms of an operand. A register of 128 bits is kept as two.
  static std::vector<std::string> partsOf(const Instruction& instruction, std::size_t position);
  ir::Value specialRegister(llvm::StringRef name);
  /// The operand at a position, or 0 if the instruction is too short.
  ir::Value input(const Instruction& instruction, std::size_t position, ir::Type type);
  void assign(llvm::StringRef target, ir::Value value);
  void output(const Instruction& instruction, ir::Value value);
  void unknownOutputs(const Instruction& instruction, ir::UnknownKind kind, llvm::ArrayRef<ir::Value> inputs);
  static ir::Type typeOf(const Instruction& instruction);

  void lower(llvm::ArrayRef<Instruction> all, std::size_t first, std::size_t end);
  void lowerGuarded(const Instruction& instruction, std::size_t position);
  void lower(const Instruction& instruction);
  bool arithmetic(const Instruction& instruction);
  ir::Value math(ir::MathFunction function, ir::Value operand);
  bool bitOperation(const Instruction& instruction);
  bool packing(const Instruction& instruction);
  bool comparison(const Instruction& instruction);
  bool warpExchange(const Instruction& instruction);
  void vote(const Instruction& instruction);
  void shuffle(const Instruction& instruction);
  void uninterpreted(const Instruction& instruction);

  static std::size_t firstAddress(const Instruction& instruction);
  ir::Value address(const Instruction& instruction, std::size_t position, bool shared);
  bool memory(const Instruction& instruction);
  void loadOrStore(const Instruction& instruction);
  void atomic(const Instruction& instruction);
  void matrix(const Instruction& instruction);
  void namedVote(const Instruction& instruction);
  void barrier(const Instruction& instruction);
  /// With the ordering and the scope that the PTX names.
  static ir::Instr qualified(const Instruction& instruction, ir::Instr instr);
  void fence(const Instruction& instruction);
  void caveat(ir::LedgerKind kind, llvm::StringRef message);
  void emit(ir::Op op, llvm::ArrayRef<ir::Value> args);

  bool asyncCopy(const Instruction& instruction);
  bool bulkCopy(const Instruction& instruction);
  void bulkLoad(const Instruction& instruction, ir::Transfer transfer, ir::Value bytes, std::uint32_t align);
  bool asyncStore(const Instruction& instruction);
  bool cancelCluster(const Instruction& instruction);
  /// An asynchronous write that signals an mbarrier when it ends.
  void deliver(const Instruction& instruction, ir::Transfer transfer, ir::Value target, ir::Value bytes,
               ir::Value mbarrier, std::uint32_t align);
  bool mbarrier(const Instruction& instruction);
  bool warpgroupProduct(const Instruction& instruction);
  bool tensorCore(const Instruction& instruction);
  void tensorCoreProduct(const Instruction& instruction);
  bool tensorCoreCopy(const Instruction& instruction);
  bool usesPairOfBlocks(const Instruction& instruction);

  struct Matrix {
    ir::Value descriptor;
    ir::Value rows;
    ir::Value transposedElement;
    std::int64_t depth = 32;
    bool inPair = false;  ///< Both blocks of a pair hold such an operand.
    bool byWarp = false;  ///< Each warp reads a quarter of the rows.
  };
  void readMatrix(ir::Transfer transfer, const Matrix& operand);
  void emit(ir::Op op, ir::Transfer transfer, llvm::ArrayRef<ir::Value> args, std::uint32_t align = 1);

  Lowering& lowering_;
  ir::Builder& build_;
  llvm::ArrayRef<ir::Value> operands_;
  std::size_t outputs_;
  clang::SourceRange range_;
  llvm::StringMap<ir::Value> registers_;
  std::map<std::size_t, std::size_t> jumps_;  ///< From the position of each branch to that of its label.
  /// The open scopes that a jump to a position leaves: forwards, and backwards.
  std::map<std::size_t, ir::Scope> ahead_, again_;
};

}  // namespace smemlint::frontend
