#include "../comparison.h"
#include "pipeline.h"

namespace smemlint::test::pipelines {
namespace {

TEST_CASE("no random pipeline that some schedule breaks is proved, and no other has a witness") {
  const auto isFaulty = [](const Pipeline& pipeline, const Answer&) {
    return findFault(pipeline).has_value();
  };
  const Tally tally = compareWithOracle<Pipeline>(randomPipeline, print, isFaulty, Memory::Shared, kHelpers);
  // An engine that said nothing would pass the comparison.
  CHECK(tally.witnessed > tally.faulty * 3 / 4);
  CHECK(tally.proved > (tally.kernels - tally.faulty) * 3 / 4);
}

}  // namespace
}  // namespace smemlint::test::pipelines
