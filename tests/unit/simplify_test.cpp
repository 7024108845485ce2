#include "smemlint/ir/simplify.h"

#include <array>
#include <map>

#include "harness/catch.h"
#include "harness/random.h"
#include "smemlint/ir/builder.h"
#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/slice.h"

namespace smemlint::test {
namespace {

using namespace ir;

/// Random programs over a few local variables, which store to one shared array.
class Generator {
 public:
  Generator(Program& program, Random& random) : build_(program), random_(random) {
    program.shared.push_back({.name = "out"});
    for (Value& variable : variables_) {
      variable = build_.addVariable({.size = 4});
      store(variable, number(5));
    }
  }

  void statements(unsigned depth) {
    for (std::size_t left = 1 + random_.below(4); left > 0; --left) statement(depth);
  }

 private:
  Value number(std::size_t limit) {
    return build_.constant(Type::I32, static_cast<std::int64_t>(random_.below(limit)));
  }
  Value variable() { return variables_.at(random_.below(variables_.size())); }
  void store(Value address, Value value) { build_.emit({.op = Op::Store, .args = {address, value}}); }

  Value expression(unsigned depth) {
    if (depth == 0)
      return random_.below(3) == 0 ? number(4) : build_.compute({.op = Op::Load, .args = {variable()}});
    const Value left = expression(depth - 1);
    return build_.binary(std::array{Op::Add, Op::Mul, Op::Xor, Op::Rem}.at(random_.below(4)), left,
                         expression(depth - 1));
  }

  void statement(unsigned depth) {
    switch (random_.below(depth == 0 ? 4 : 7)) {
      case 0: return store(variable(), expression(random_.below(3)));
      case 1:
        return store(build_.offset(build_.constant(Type::Ptr, addressOf(Space::Shared, 0)), 0),
                     expression(1));
      case 2: {
        // The old value must survive the assignment between.
        const Value old = expression(0);
        store(variable(), expression(1));
        return store(variable(), old);
      }
      case 3:
        if (!open_.empty())
          build_.when(expression(1), 0, [&] { build_.leave(open_[random_.below(open_.size())]); });
        return;
      case 4: return build_.forEach(number(4), 1, [&](Value) { statements(depth - 1); });
      case 5:
        open_.push_back(build_.open(Op::Block));
        statements(depth - 1);
        return build_.close(open_.pop_back_val());
      default: {
        const Scope branch = build_.open(Op::If, 0, build_.binary(Op::Lt, expression(1), number(4)));
        statements(depth - 1);
        build_.otherwise(branch);
        statements(depth - 1);
        build_.close(branch);
      }
    }
  }

  Builder build_;
  Random& random_;
  std::array<Value, 3> variables_{};
  llvm::SmallVector<Scope> open_;
};

/// The values that the code stores in shared memory, in order.
std::vector<std::int64_t> sharedStores(const Program& program, const Code& code) {
  const ScopeTree structure(code);
  std::vector<ValueInfo> values = program.values;
  std::map<std::int64_t, std::int64_t> memory;
  std::vector<std::int64_t> stored;
  for (Pc pc = 0; pc < code.size(); ++pc) {
    const Instr& instr = code[pc];
    const auto arg = [&](std::size_t i) { return i < instr.args.size() ? values[instr.args[i]].bits : 0; };
    if (isArithmetic(instr.op))
      values[instr.result].bits = evaluate(instr, values[instr.args[0]].type, arg(0), arg(1), arg(2));
    if (instr.op == Op::Load) values[instr.result].bits = memory[arg(0)];
    if (instr.op == Op::Store) memory[arg(0)] = arg(1);
    if (instr.op == Op::Store && decode(arg(0)).space == Space::Shared) stored.push_back(arg(1));
    if (instr.op == Op::If && arg(0) == 0) pc = structure.middle(pc);
    if (instr.op == Op::Else) pc = structure.end(structure.parent(pc));
    if (instr.op == Op::Break) pc = structure.end(structure.target(pc));
    if (instr.op == Op::End && code[structure.parent(pc)].op == Op::Loop) pc = structure.parent(pc);
  }
  return stored;
}

}  // namespace

TEST_CASE("simplifying and slicing keep what a program stores in shared memory") {
  Random random;
  for (int round = 0; round < Random::kRounds * 5; ++round) {
    Program program;
    Generator(program, random).statements(3);
    INFO(print(program, program.code));
    const auto expected = sharedStores(program, program.code);
    REQUIRE(sharedStores(program, Slicer(program).kernel(SliceContents::SharedValues)) == expected);
    simplify(program);
    REQUIRE(llvm::none_of(program.code, [](const Instr& instr) { return instr.op == Op::Load; }));
    REQUIRE(sharedStores(program, program.code) == expected);
    REQUIRE(sharedStores(program, Slicer(program).kernel(SliceContents::SharedValues)) == expected);
  }
}

TEST_CASE("an address belongs to the nearest object, also from below") {
  const Address before = decode(addressOf(Space::Shared, 3) - 4);
  CHECK(before.space == Space::Shared);
  CHECK(before.object == 3);
  CHECK(before.offset == -4);
  CHECK(decode(4096).space == Space::None);
}

}  // namespace smemlint::test
