#include "oracle.h"

#include <fmt/format.h>

#include "engines.h"
#include "generate.h"
#include "harness/catch.h"
#include "print.h"

namespace smemlint::test {
namespace {

constexpr std::size_t kBatch = 250;

struct Tally {
  std::size_t kernels = 0;
  std::size_t faulty = 0;
  std::size_t witnessed = 0;
  std::size_t proved = 0;
  std::size_t faultyForShape = 0;  ///< In the shape that the prover alone is given, with any argument.
  std::size_t provedForShape = 0;
};

std::string describe(const InputTable& run) {
  return fmt::format("block {} of {} threads misbehaves with {} = {}", run.block, run.threads, kArgument,
                     run.argument);
}

std::string describe(const Witness& witness) {
  std::string text = fmt::format("block {} of {} threads", witness.blockIndex.x, witness.shape.volume());
  for (const auto& [name, value] : witness.values) text += fmt::format(", {} = {}", name, value);
  return text;
}

bool confirms(const Oracle& oracle, const Witness& witness, bool launched) {
  constexpr std::uint32_t kOrdinaryValue = 256;
  const auto stated = witness.values.find(launched ? kHostInput : kArgument);
  return oracle.confirms(witness.shape.x, witness.blockIndex.x,
                         stated != witness.values.end() ? stated->second : kOrdinaryValue);
}

/// Catch would wrap the lines of a message, and so break the code.
void fail(const Program& program, const std::string& complaint) {
  fmt::print("// {}\n{}\n", complaint, print(program));
  FAIL_CHECK(program.kernel.name << ", printed above: " << complaint);
}

void judge(const Program& program, const Oracle& oracle, const Question& question, const Answer& answer,
           Tally& tally) {
  const std::optional<InputTable> fault = oracle.fault();
  const std::optional<InputTable> faultForShape = question.launched ? oracle.fault(question.shape.x) : fault;
  if (fault && answer.proved)
    fail(program, fmt::format("wrong verdict: proved ({}), but {}", answer.reason, describe(*fault)));
  if (faultForShape && answer.proverHolds)
    fail(program, "wrong proof by the prover alone: " + describe(*faultForShape));
  if (const std::optional<Witness>& witness = answer.witness) {
    if (!fault && !confirms(oracle, *witness, question.launched))
      fail(program, "false witness: " + describe(*witness));
    if (answer.proved || (answer.proverHolds && witness->shape == question.shape))
      fail(program, "both a proof and a witness: " + describe(*witness));
  }
  ++tally.kernels;
  tally.faulty += fault ? 1 : 0;
  tally.witnessed += answer.witness ? 1 : 0;
  tally.proved += answer.proved ? 1 : 0;
  tally.faultyForShape += faultForShape ? 1 : 0;
  tally.provedForShape += answer.proverHolds ? 1 : 0;
}

void judgeBatch(Random& random, std::size_t count, Tally& tally) {
  std::vector<Program> programs;
  std::vector<Oracle> oracles;
  std::vector<Question> questions;
  std::string source;
  for (std::size_t i = 0; i < count; ++i) {
    const Program& program =
        programs.emplace_back(randomProgram(random, fmt::format("k{}", tally.kernels + i)));
    const std::vector<Launch>& launches = oracles.emplace_back(program).launches();
    const Dim3 shape{launches.empty() ? kThreads : launches.back().threads};
    questions.push_back({program.kernel.name, shape, !program.launchers.empty()});
    source += print(program);
  }
  const std::vector<Answer> answers = analyse(source, questions);
  for (std::size_t i = 0; i < count; ++i) judge(programs[i], oracles[i], questions[i], answers[i], tally);
}

TEST_CASE("no random kernel that misbehaves is proved, and none that behaves has a witness") {
  const std::size_t count = setting("SMEMLINT_RANDOM_KERNELS", "250");
  Random random(setting("SMEMLINT_RANDOM_SEED", "1"));
  Tally tally;
  while (tally.kernels < count) judgeBatch(random, std::min(kBatch, count - tally.kernels), tally);
  WARN(count << " kernels: " << tally.faulty << " misbehave, " << tally.witnessed << " have a witness, "
             << tally.proved << " are proved. For one shape and any argument, " << tally.faultyForShape
             << " misbehave and the prover alone proves " << tally.provedForShape);
  // An engine that said nothing would pass all of the above.
  CHECK(tally.faulty > count / 5);
  CHECK(tally.faulty < count * 2 / 3);
  CHECK(tally.witnessed > tally.faulty * 3 / 4);
  CHECK(tally.proved > (count - tally.faulty) * 3 / 4);
  CHECK(tally.provedForShape > (count - tally.faultyForShape) * 3 / 4);
}

}  // namespace
}  // namespace smemlint::test
