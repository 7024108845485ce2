#include <fmt/format.h>

#include "../engines.h"
#include "harness/catch.h"
#include "pipeline.h"

namespace smemlint::test::pipelines {
namespace {

constexpr std::size_t kBatch = 250;

struct Tally {
  std::size_t pipelines = 0;
  std::size_t faulty = 0;
  std::size_t witnessed = 0;
  std::size_t proved = 0;
};

void judge(const Pipeline& pipeline, const Answer& answer, Tally& tally) {
  const std::optional<std::string> fault = findFault(pipeline);
  if (fault ? answer.proved : answer.witness.has_value()) {
    fmt::print("{}\n", print(pipeline));
    FAIL_CHECK(pipeline.name << ", printed above, has " << fault.value_or("no fault")
                             << ", but: " << answer.reason);
  }
  ++tally.pipelines;
  tally.faulty += fault ? 1 : 0;
  tally.witnessed += answer.witness ? 1 : 0;
  tally.proved += answer.proved ? 1 : 0;
}

TEST_CASE("no random pipeline that some schedule breaks is proved, and no other has a witness") {
  const std::size_t count = setting("SMEMLINT_RANDOM_KERNELS", "250");
  Random random(setting("SMEMLINT_RANDOM_SEED", "1"));
  Tally tally;
  while (tally.pipelines < count) {
    std::vector<Pipeline> batch;
    std::vector<Question> questions;
    std::string source(kHelpers);
    while (batch.size() < std::min(kBatch, count - tally.pipelines)) {
      const Pipeline& pipeline =
          batch.emplace_back(randomPipeline(random, fmt::format("k{}", tally.pipelines + batch.size())));
      questions.push_back({.kernel = pipeline.name, .launched = true});
      source += print(pipeline);
    }
    const std::vector<Answer> answers = analyse(source, questions);
    for (std::size_t i = 0; i < batch.size(); ++i) judge(batch[i], answers[i], tally);
  }
  WARN(count << " pipelines: " << tally.faulty << " misbehave, " << tally.witnessed << " have a witness, "
             << tally.proved << " are proved");

  // An engine that said nothing would pass all of the above.
  CHECK(tally.faulty > count / 5);
  CHECK(tally.faulty < count * 2 / 3);
  CHECK(tally.witnessed > tally.faulty * 3 / 4);
  CHECK(tally.proved > (count - tally.faulty) * 3 / 4);
}

}  // namespace
}  // namespace smemlint::test::pipelines
