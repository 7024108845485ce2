#include <llvm/Support/Process.h>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "kernel.h"
#include "smemlint/explore/explore.h"
#include "smemlint/frontend/frontend.h"
#include "smemlint/prove/prove.h"

namespace smemlint::test {
namespace {

constexpr Dim3 kShape{kThreads};

bool everMisbehaves(const Body& kernel, std::uint32_t seeds) {
  constexpr std::array kArguments{0U, 1U, 2U, 3U, 5U, 6U, 15U, 32U, 63U, 64U, 77U, 79U, 256U, UINT32_MAX};
  constexpr std::array kBlocks{0U, 1U, 2U, 3U, 77U};
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    for (const auto [i, argument] : llvm::enumerate(kArguments)) {
      const Inputs inputs{argument, kBlocks.at((seed + i) % kBlocks.size()),
                          static_cast<std::uint32_t>(seed * kArguments.size() + seed + i)};
      if (run(kernel, inputs) == Behaviour::Faulty) return true;
    }
  }
  return false;
}

/// Tries the values that the witness states. Its data are the explorer's own, so the oracle searches for
/// others.
bool confirms(const Body& kernel, const facts::Hazard& hazard) {
  constexpr std::uint32_t kSeeds = 400;
  Inputs inputs{.argument = 256, .block = hazard.setting.blockIndex.x};
  for (llvm::StringRef value : hazard.setting.values) {
    if (value.consume_front("n = ")) value.getAsInteger(10, inputs.argument);
  }
  for (; inputs.seed < kSeeds; ++inputs.seed) {
    if (run(kernel, inputs) != Behaviour::Correct) return true;
  }
  return everMisbehaves(kernel, kSeeds);
}

const facts::Hazard* firstWitness(const facts::KernelFacts& facts) {
  const auto found = llvm::find_if(facts.hazards, [](const facts::Hazard& hazard) {
    return hazard.kind == facts::Hazard::Kind::Race || hazard.kind == facts::Hazard::Kind::Divergence;
  });
  return found != facts.hazards.end() ? &*found : nullptr;
}

TEST_CASE("no random kernel that misbehaves is proved, and none that behaves has a witness") {
  const std::size_t count = std::stoul(llvm::sys::Process::GetEnv("SMEMLINT_RANDOM_KERNELS").value_or("250"));
  Random random(std::stoul(llvm::sys::Process::GetEnv("SMEMLINT_RANDOM_SEED").value_or("1")));
  std::vector<Body> kernels;
  std::string source;
  for (std::size_t i = 0; i < count; ++i)
    source += print(kernels.emplace_back(randomKernel(random)), "k" + std::to_string(i));
  const Workspace workspace;
  workspace.write("random.cu", source);

  explore::Explorer explorer(Architecture::named("sm_90"), false);
  std::size_t seen = 0;
  std::size_t faulty = 0;
  std::size_t proved = 0;
  std::size_t witnessed = 0;
  const auto judge = [&](const ir::Kernel& kernel, const ir::Launchers& launchers, frontend::Repairer) {
    const Body& body = kernels.at(seen++);
    INFO(print(body, kernel.name));
    const bool isFaulty = everMisbehaves(body, 3);
    // The prover gets no help from the explorer here.
    const facts::Proof proof = prove::Prover().prove(kernel.program, facts::LaunchCase{kShape});
    CHECK_FALSE((proof.holds && isFaulty));
    const facts::KernelFacts facts = explorer.explore(kernel, launchers, kShape);
    const facts::Hazard* witness = firstWitness(facts);
    CHECK_FALSE((proof.holds && witness != nullptr));
    if (witness != nullptr && !isFaulty) CHECK(confirms(body, *witness));
    faulty += isFaulty ? 1 : 0;
    proved += proof.holds ? 1 : 0;
    witnessed += witness != nullptr ? 1 : 0;
  };
  const frontend::ParseReport report =
      frontend::translate({.file = workspace.path("random.cu"), .directory = workspace.root()}, judge);
  CHECK(report.errors.empty());
  REQUIRE(seen == count);
  WARN(count << " kernels: " << faulty << " misbehave, " << witnessed << " have a witness, " << proved
             << " are proved");
  // An engine that said nothing would pass all of the above.
  CHECK(faulty > count / 5);
  CHECK(witnessed > faulty * 3 / 4);
  CHECK(proved > (count - faulty) * 3 / 4);
}

}  // namespace
}  // namespace smemlint::test
