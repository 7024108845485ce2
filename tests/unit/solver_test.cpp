#include "smemlint/symbolic/solver.h"

#include "harness/catch.h"
#include "harness/random.h"

namespace smemlint::test {
namespace {

using namespace symbolic;
using ir::Op;
using ir::Type;

/// Conditions on two sizes whose usual value is 256.
struct TwoSizes {
  Term number(std::int64_t value) { return terms.constant(Type::I32, value); }
  Term atMost(Term term, std::int64_t limit) { return terms.apply(Op::Le, Type::I32, term, number(limit)); }
  Term times(Term left, Term right) { return terms.apply(Op::Mul, Type::I32, left, right); }

  SolverResult solve(const std::vector<Term>& conditions) {
    return findModel(terms, conditions, {a, b}, {{a, 256}, {b, 256}}, answers, budget);
  }

  ProofBudget budget{UINT64_MAX};
  Terms terms{1, budget};
  Memo answers;
  Term a = terms.symbol(Type::I32, kOnUniform);
  Term b = terms.symbol(Type::I32, kOnUniform);
};

TEST_CASE_METHOD(TwoSizes, "a model keeps each usual value that the conditions allow") {
  using Values = std::vector<std::int64_t>;
  CHECK(solve({atMost(a, 300)}).values == Values{256, 256});
  CHECK(solve({atMost(a, 200)}).values == Values{128, 256});
  CHECK(solve({terms.apply(Op::Lt, Type::I32, a, b)}).values == Values{256, 512});
  CHECK(solve({atMost(a, 5), terms.negate(atMost(a, 5))}).verdict == Satisfiability::Impossible);
}

TEST_CASE("a model of random limits on a sum and a product is true, and is found if there is one") {
  Random random(7);
  for (unsigned round = 0; round < 40; ++round) {
    const auto perimeter = static_cast<std::int64_t>(4 + random.below(60));
    const auto area = static_cast<std::int64_t>(1 + random.below(600));
    INFO(perimeter << ", " << area);
    TwoSizes sizes;
    Terms& terms = sizes.terms;
    const SolverResult model =
        sizes.solve({terms.negate(sizes.atMost(sizes.a, 0)), terms.negate(sizes.atMost(sizes.b, 0)),
                     sizes.atMost(terms.apply(Op::Add, Type::I32, sizes.a, sizes.b), perimeter),
                     terms.negate(sizes.atMost(sizes.times(sizes.a, sizes.b), area))});
    if (perimeter / 2 * ((perimeter + 1) / 2) <= area) continue;
    REQUIRE(model.verdict == Satisfiability::Possible);
    CHECK(model.values[0] + model.values[1] <= perimeter);
    CHECK(model.values[0] * model.values[1] > area);
  }
}

}  // namespace
}  // namespace smemlint::test
