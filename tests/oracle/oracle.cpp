#include "oracle.h"

#include <algorithm>
#include <set>

namespace smemlint::test {
namespace {

using Op = Step::Op;

constexpr std::array kInputs{0U, 1U, 2U, 3U, 5U, 6U, 15U, 32U, 63U, 64U, 77U, 79U, 256U, UINT32_MAX};
constexpr std::array kBlocks{0U, 1U, 2U, 3U, 77U};

constexpr unsigned kQuickRuns = 3 * kInputs.size();
constexpr unsigned kWitnessRuns = 400;
constexpr unsigned kThoroughRuns = kWitnessRuns * kInputs.size();
constexpr unsigned kHostIterations = 300;

void runHost(const Code& launcher, std::uint32_t input, std::vector<Launch>& launches) {
  Thread host(launcher, {.argument = input}, 0);
  SharedMemory none{};
  for (unsigned iterations = 0; iterations < kHostIterations;) {
    const Step& step = host.advance(none);
    if (step.op == Op::Launch)
      launches.push_back({host[step.a], host[step.b], host[step.result]});
    else if (step.op == Op::Repeat)
      ++iterations;
    else
      return;
  }
}

/// Of the thousands that loops may make, the lowest arguments of each size, and those that stand out.
std::vector<Launch> thinOut(const std::set<Launch>& launches) {
  constexpr std::uint32_t kLow = 8;
  constexpr std::size_t kFew = 100;
  std::vector<Launch> kept;
  for (const Launch& launch : launches) {
    if (launches.size() <= kFew || kept.empty() || kept.back().threads != launch.threads ||
        launch.argument < kLow || std::ranges::count(kInputs, launch.argument) != 0)
      kept.push_back(launch);
  }
  return kept;
}

}  // namespace

Oracle::Oracle(const Program& program) : kernel_(flatten(program, program.kernel)) {
  for (const Function& launcher : program.launchers) launchers_.push_back(flatten(program, launcher));
  std::set<Launch> all;
  for (const std::uint32_t input : kInputs) {
    for (const Launch& launch : launchesFor(input)) all.insert(launch);
  }
  launches_ = thinOut(all);
}

std::vector<Launch> Oracle::launchesFor(std::uint32_t input) const {
  if (launchers_.empty()) return {{.argument = input}};
  std::vector<Launch> launches;
  for (const Code& launcher : launchers_) runHost(launcher, input, launches);
  return launches;
}

/// Shares the runs among the launches, but leaves none out.
std::optional<InputTable> Oracle::search(const std::vector<Launch>& launches, unsigned runs) const {
  std::uint32_t seed = 0;
  // The extra seed of each round keeps a launch from meeting the same kind of data and order every time.
  for (unsigned round = 0; !launches.empty() && round * launches.size() < runs; seed += ++round) {
    for (const Launch& launch : launches) {
      const std::uint32_t block = kBlocks.at(seed / 3 % kBlocks.size()) % launch.blocks;
      const InputTable inputs{launch.threads, launch.argument, block, seed++};
      if (runBlock(kernel_, inputs) == Behaviour::Faulty) return inputs;
    }
  }
  return std::nullopt;
}

std::optional<InputTable> Oracle::fault() const { return search(launches_, kQuickRuns); }

std::optional<InputTable> Oracle::fault(std::uint32_t threads) const {
  std::vector<Launch> launches;
  for (const std::uint32_t argument : kInputs) launches.push_back({threads, argument});
  return search(launches, kQuickRuns);
}

bool Oracle::confirms(std::uint32_t threads, std::uint32_t block, std::uint32_t input) const {
  std::vector<Launch> stated = launchesFor(input);
  std::erase_if(stated,
                [&](const Launch& launch) { return launch.threads != threads || launch.blocks <= block; });
  for (std::uint32_t seed = 0; !stated.empty() && seed < std::max<std::size_t>(kWitnessRuns, stated.size());
       ++seed) {
    if (runBlock(kernel_, {threads, stated[seed % stated.size()].argument, block, seed}) !=
        Behaviour::Correct)
      return true;
  }
  return search(launches_, kThoroughRuns).has_value();
}

}  // namespace smemlint::test
