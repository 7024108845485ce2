#pragma once

#include "evidence.h"

/// The one test of what a witness assumes: change it, run again, and see whether the hazard stays.
namespace smemlint::explore {

/// What a run assumes, and another one can change.
enum class Assumption : std::uint8_t { Values, BlockShape };

enum class Outcome : std::uint8_t {
  Stays,  ///< The same threads meet in the same place.
  Moves,  ///< The hazard shows with other threads or elements.
  Cured,  ///< The run exercises the same code, and has no such hazard.
};

/// The outcomes of those runs that differ from the witness's in an assumption, and say anything of its
/// hazard.
std::set<Outcome> outcomesWithOther(Assumption assumption, const HazardEvidence& evidence);

/// How much a hazard owes to the value of one input.
enum class Need : std::uint8_t {
  None,
  Place,  ///< Other values show it with other threads or elements.
  Reach,  ///< Other values do not take the code as far.
  Cause,  ///< Another value takes the code as far, and cures it.
};

/// Finds the inputs that a witness needs, by running again with each one changed.
class InputTest {
 public:
  explicit InputTest(ScenarioRunner& trials) : trials_(trials) {}

  /// Past the budget, only earlier runs count.
  Need needOf(const exec::InputTable::Input& input, const HazardEvidence& evidence);

 private:
  const std::vector<ScenarioRun>& variationsOf(const ScenarioRun& trial,
                                               const exec::InputTable::Input& input);

  ScenarioRunner& trials_;
  std::map<std::pair<const ScenarioRun*, std::uint64_t>, std::vector<ScenarioRun>> variations_;
  std::uint64_t work_ = 0;
};

/// Describes the hazard's launch with the values that it needs, and doubts it if the source does not provide
/// for those.
void stateAssumptions(const HazardEvidence& evidence, ScenarioRunner& trials, InputTest& test,
                      facts::Hazard& hazard);

}  // namespace smemlint::explore
