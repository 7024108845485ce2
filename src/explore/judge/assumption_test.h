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

/// Finds the inputs that a witness needs, by running again with each one changed.
class InputTest {
 public:
  explicit InputTest(ScenarioRunner& trials) : trials_(trials) {}

  /// False if the hazard stays with other values of the input. Past the budget, only earlier runs count.
  bool isNeeded(const exec::InputTable::Input& input, const HazardEvidence& evidence);

 private:
  const std::vector<ScenarioRun>& variationsOf(const ScenarioRun& trial,
                                               const exec::InputTable::Input& input);

  ScenarioRunner& trials_;
  std::map<std::pair<const ScenarioRun*, std::uint64_t>, std::vector<ScenarioRun>> variations_;
  std::uint64_t work_ = 0;
};

}  // namespace smemlint::explore
