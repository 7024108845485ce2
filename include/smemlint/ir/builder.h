#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>

#include "smemlint/ir/ledger.h"
#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// Constant-folds an instruction. Returns its result, or kNoValue if it does not fold.
Value fold(Program& program, const Instr& instr);

using Scope = std::uint32_t;

/// The kinds of memory that code can test an address for.
enum class StateSpace : std::uint8_t { Shared, Global, Local };

/// Appends to a program, folding constants on the way.
class Builder {
 public:
  explicit Builder(Program& program) : program_(program) {}

  [[nodiscard]] Program& program() const { return program_; }
  [[nodiscard]] Type typeOf(Value value) const { return program_.typeOf(value); }
  [[nodiscard]] std::optional<std::int64_t> constantOf(Value value) const {
    return program_.constantOf(value);
  }

  Value constant(Type type, std::int64_t bits) { return program_.constant(type, bits); }
  Value u32(std::int64_t bits) { return constant(Type::U32, bits); }
  Value boolean(bool value) { return constant(Type::Bool, value ? 1 : 0); }
  std::uint32_t string(llvm::StringRef text);
  Value addVariable(Variable variable);

  /// Emits an instruction that yields a value of `instr.type`, or a bool if it compares.
  Value compute(Instr instr);
  void emit(Instr instr) { program_.code.push_back(std::move(instr)); }
  void assign(Value target, Value source);

  /// The right operand is converted to the type of the left.
  Value binary(Op op, Value left, Value right);
  Value binary(Op op, Value left, std::int64_t right, Type type) {
    return binary(op, left, constant(type, right));
  }
  Value binaryImm(Op op, Value left, std::int64_t right) { return binary(op, left, u32(right)); }
  Value convert(Type type, Value value);
  Value bitcast(Type type, Value value);
  Value select(Value condition, Value then, Value otherwise);
  Value negate(Value condition) { return binary(Op::Eq, condition, constant(typeOf(condition), 0)); }
  Value offset(Value address, std::int64_t bytes) { return binary(Op::Add, address, bytes, Type::Ptr); }
  Value builtin(Builtin which, unsigned axis = 0);
  Value lane() { return binary(Op::And, builtin(Builtin::ThreadRank), u32(31)); }
  Value unknown(Type type, UnknownKind kind, llvm::StringRef name, llvm::ArrayRef<Value> args = {},
                SiteId site = 0);
  Value guess(Value likeliest) {
    return compute({.op = Op::Guess, .type = typeOf(likeliest), .args = {likeliest}});
  }
  /// Turns an address in the shared window into a generic one.
  Value fromSharedWindow(Value address);
  Value isIn(StateSpace space, Value address);
  /// Emits a shuffle, vote, match or reduction. If `instr.site` is set, emits the `_sync` form, which waits
  /// until the lanes of the mask reach a call with the same op and `variant`.
  Value exchange(Instr instr, unsigned variant = 0);
  /// Emits a warp vote. With Vote::None, the result is the ballot's bit mask.
  Value warpVote(Vote kind, Value mask, Value predicate, SiteId site = 0);
  /// Whether `lanes` equals the set of active lanes in `mask`.
  Value areAllLanes(Value lanes, Value mask) {
    return binary(Op::Eq, lanes, warpVote(Vote::None, mask, boolean(true)));
  }

  Scope open(Op op, SiteId site = 0, Value condition = kNoValue);
  void otherwise(Scope scope) { emit({.op = Op::Else, .index = scope}); }
  void close(Scope scope);
  void leave(Scope scope) { emit({.op = Op::Break, .index = scope}); }
  [[nodiscard]] std::size_t branchDepth() const { return branches_.size(); }
  /// Runs `body` under the condition; a constant condition leaves no branch.
  void when(Value condition, SiteId site, llvm::function_ref<void()> body);
  void assume(Value condition, SiteId site);
  /// Emits a placeholder for unmodelled code that receives `pointers`.
  void opaque(OpaqueKind kind, llvm::StringRef reason, SiteId site, llvm::ArrayRef<Value> pointers = {});
  /// Emits a no-op that records `message` as a limit of the analysis, unless it is removed as dead code.
  void caveat(LedgerKind kind, llvm::StringRef message, SiteId site);
  /// Runs `body` for 0, step, 2 * step, ... below `limit`.
  void forEach(Value limit, std::int64_t step, llvm::function_ref<void(Value)> body);

 private:
  Program& program_;
  llvm::StringMap<std::uint32_t> strings_;
  Scope scopes_ = 0;
  std::vector<Scope> branches_;
};

}  // namespace smemlint::ir
