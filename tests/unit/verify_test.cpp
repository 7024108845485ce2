#include "smemlint/ir/verify.h"

#include "harness/catch.h"
#include "harness/small_kernel.h"
#include "smemlint/support/assert.h"

namespace smemlint::test {
namespace {

using ir::Op;

/// A sum, and a branch around a store.
struct WellFormed : SmallKernel {
  WellFormed() {
    inThreads(1, 8, [&] { store(rank, number(1)); });
  }

  ir::Instr& first(Op op) { return *std::ranges::find(program.code, op, &ir::Instr::op); }

  [[nodiscard]] std::string fault() const {
    try {
      ir::verify(program, program.code);
    } catch (const InternalError& error) {
      return error.what();
    }
    return "";
  }
};

TEST_CASE("the verifier accepts what the builder makes") { CHECK(WellFormed().fault().empty()); }

TEST_CASE("the verifier names the instruction and what is wrong with it") {
  WellFormed k;
  std::string expected;
  SECTION("a scope that never ends") {
    k.program.code.pop_back();
    expected = "leaves a scope open";
  }
  SECTION("the end of another scope") {
    ++k.first(Op::End).index;
    expected = "is not that of the innermost scope";
  }
  SECTION("a jump out of a scope that has ended") {
    k.build.leave(k.first(Op::If).index);
    expected = "leaves a scope that is not open";
  }
  SECTION("a missing operand") {
    k.first(Op::Sub).args.pop_back();
    expected = "'sub' lacks an operand";
  }
  SECTION("an operand that does not exist") {
    k.first(Op::Store).args[1] = ir::kNoValue;
    expected = "'store' has an operand that is no value";
  }
  SECTION("an assignment to a constant") {
    k.first(Op::Sub).result = k.number(3);
    expected = "assigns to what is no register";
  }
  SECTION("a branch on a number") {
    k.first(Op::If).args[0] = k.rank;
    expected = "tests what is no bool";
  }
  SECTION("a float in a sum of integers") {
    k.first(Op::Sub).args[1] = k.build.constant(ir::Type::F32, 0);
    expected = "mixes floats and integers";
  }
  CHECK_THAT(k.fault(), contains(expected));
}

TEST_CASE("an assertion holds in every build, and says what is broken") {
  const int threads = 0;
  CHECK_THROWS_WITH(SMEMLINT_ASSERT(threads > 0), contains("'threads > 0' does not hold"));
}

}  // namespace
}  // namespace smemlint::test
