#include "smemlint/prove/prove.h"

#include "harness/catch.h"
#include "harness/small_kernel.h"

namespace smemlint::test {
namespace {

using ir::Op;

prove::Proof proofOf(const SmallKernel& k) {
  return prove::prove(k.program, ir::Slicer(k.program), symbolic::LaunchCase{{64}},
                      {.steps = prove::stepsFor(1, true)});
}

TEST_CASE("the prover needs the barrier between a store and another thread's load") {
  const bool barrier = GENERATE(true, false);
  SmallKernel k;
  k.store(k.rank, k.rank);
  if (barrier) k.emit(Op::Barrier);
  k.load(k.apply(Op::Xor, k.rank, 32));
  CHECK(proofOf(k).holds == barrier);
  CHECK(proofOf(k).ledger.has(ir::LedgerKind::Obstacle) == !barrier);
}

TEST_CASE("the prover declines each access and synchronisation whose traits do not say that it is covered") {
  unsigned declined = 0;
  for (const auto [number, traits] : llvm::enumerate(ir::kTraits)) {
    const auto op = static_cast<Op>(number);
    if (has(op, ir::kProvable) || !(isAccess(op) || isSync(op))) continue;
    SmallKernel k;
    k.emit(op, {k.element(k.rank), k.number(4), k.number(0)});
    const prove::Proof proof = proofOf(k);
    REQUIRE_FALSE(proof.holds);
    CHECK_THAT(proof.ledger.entries().front().message, contains(std::string(traits.name)));
    ++declined;
  }
  CHECK(declined > 0);
}

}  // namespace
}  // namespace smemlint::test
