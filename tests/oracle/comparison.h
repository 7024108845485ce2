#pragma once

#include <fmt/format.h>

#include <functional>

#include "engines.h"
#include "harness/catch.h"
#include "harness/random.h"

namespace smemlint::test {

struct Tally {
  std::size_t kernels = 0;
  std::size_t faulty = 0;
  std::size_t witnessed = 0;
  std::size_t proved = 0;
};

/// Analyses random kernels, each with its launch. Fails for one that is faulty and proved, or correct and
/// witnessed. A proof says nothing of global memory.
template <typename Kernel>
Tally compareWithOracle(const std::function<Kernel(Random&, std::string)>& generate,
                        std::string (*print)(const Kernel&),
                        const std::function<bool(const Kernel&, const Answer&)>& isFaulty,
                        Memory memory = Memory::Shared, std::string_view helpers = "") {
  constexpr std::size_t kBatch = 250;
  const std::size_t count = setting("SMEMLINT_RANDOM_KERNELS", "250");
  Random random(setting("SMEMLINT_RANDOM_SEED", "1"));
  Tally tally;
  while (tally.kernels < count) {
    std::vector<Kernel> batch;
    std::vector<Question> questions;
    std::string source(helpers);
    while (batch.size() < std::min(kBatch, count - tally.kernels)) {
      const Kernel& kernel =
          batch.emplace_back(generate(random, fmt::format("k{}", tally.kernels + batch.size())));
      questions.push_back({.kernel = kernel.name, .launched = true, .memory = memory});
      source += print(kernel);
    }
    const std::vector<Answer> answers = analyse(source, questions);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Answer& answer = answers[i];
      const bool faulty = isFaulty(batch[i], answer);
      const bool proved = answer.proved && memory == Memory::Shared;
      if (faulty ? proved : answer.witness.has_value()) {
        // Catch would wrap the lines of a message, and so break the code.
        fmt::print("{}\n", print(batch[i]));
        FAIL_CHECK(batch[i].name << ", printed above, is " << (faulty ? "faulty" : "correct")
                                 << ", but: " << answer.reason);
      }
      tally = {tally.kernels + 1, tally.faulty + faulty, tally.witnessed + answer.witness.has_value(),
               tally.proved + proved};
    }
  }
  WARN(count << " kernels: " << tally.faulty << " misbehave, " << tally.witnessed << " have a witness, "
             << tally.proved << " are proved");
  CHECK(tally.faulty > count / 5);
  CHECK(tally.faulty < count * 2 / 3);
  return tally;
}

}  // namespace smemlint::test
