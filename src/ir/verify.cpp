#include "smemlint/ir/verify.h"

#include <llvm/ADT/DenseSet.h>

#include "smemlint/support/assert.h"

namespace smemlint::ir {
namespace {

/// How many operands the interpreter and the prover read without checking that they exist.
std::size_t requiredOperands(Op op) {
  switch (op) {
    case Op::Copy:
    case Op::Convert:
    case Op::Bitcast:
    case Op::Math:
    case Op::Guess:
    case Op::View:
    case Op::If: return 1;
    case Op::Select: return 3;
    case Op::Shuffle: return 4;
    case Op::Launch: return kFirstArgument;
    default: break;
  }
  if (isArithmetic(op) || isExchange(op)) return 2;
  return isAccess(op) || has(op, kNamesLanes) ? 1 : 0;
}

class Verifier {
 public:
  explicit Verifier(const Program& program) : program_(program) {}

  void run(const Code& code) {
    for (const Instr& instr : code) {
      current_ = &instr;
      checkTables(instr);
      checkOperands(instr);
      if (has(instr.op, kNamesScope)) checkScope(instr);
    }
    require(open_.empty(), "leaves a scope open");
  }

 private:
  struct OpenScope {
    std::uint32_t name;
    bool mayHaveElse;
  };

  void require(bool holds, std::string_view fault) const {
    if (holds) return;
    const Location& where = program_.sites[current_->site < program_.sites.size() ? current_->site : 0].where;
    throw InternalError(fmt::format("malformed IR: '{}'{} {}", traitsOf(current_->op).name,
                                    where.valid() ? fmt::format(" from line {}", where.line) : "", fault));
  }

  void checkTables(const Instr& instr) const {
    const auto exists = [&](Value value) { return value != kNoValue && value < program_.values.size(); };
    require(instr.site < program_.sites.size(), "has no such site");
    require(llvm::all_of(instr.args, exists), "has an operand that is no value");
    require(instr.result == kNoValue || (exists(instr.result) && !program_.values[instr.result].constant),
            "assigns to what is no register");
    if (instr.op == Op::Param) require(instr.index < program_.params.size(), "has no such parameter");
    if (instr.op == Op::View) require(instr.index < program_.views.size(), "has no such view");
    if (instr.op == Op::Unknown || instr.op == Op::Opaque || instr.op == Op::Caveat)
      require(instr.index < program_.strings.size(), "has no such string");
  }

  void checkOperands(const Instr& instr) const {
    require(instr.args.size() >= requiredOperands(instr.op), "lacks an operand");
    if (instr.op == Op::If) require(program_.typeOf(instr.args[0]) == Type::Bool, "tests what is no bool");
    if (!isArithmetic(instr.op)) return;
    require(instr.result != kNoValue, "has no result");
    // Only Convert and Bitcast may mix floats and integers.
    const auto isOfItsKind = [&](Value arg) { return isFloat(program_.typeOf(arg)) == isFloat(instr.type); };
    if (instr.op != Op::Convert && instr.op != Op::Bitcast)
      require(llvm::all_of(llvm::drop_begin(instr.args, instr.op == Op::Select ? 1 : 0), isOfItsKind),
              "mixes floats and integers");
  }

  void checkScope(const Instr& instr) {
    if (opensScope(instr.op)) {
      require(names_.insert(instr.index).second, "has the name of a scope around it");
      open_.push_back({instr.index, instr.op == Op::If});
      return;
    }
    if (instr.op == Op::Break)
      return require(names_.contains(instr.index), "leaves a scope that is not open");
    require(!open_.empty() && open_.back().name == instr.index, "is not that of the innermost scope");
    if (instr.op == Op::Else)
      return require(std::exchange(open_.back().mayHaveElse, false), "has no 'if' of its own");
    names_.erase(instr.index);
    open_.pop_back();
  }

  const Program& program_;
  const Instr* current_ = nullptr;
  std::vector<OpenScope> open_;
  llvm::DenseSet<std::uint32_t> names_;  ///< The names of the open scopes.
};

}  // namespace

void verify(const Program& program, const Code& code) { Verifier(program).run(code); }

}  // namespace smemlint::ir
