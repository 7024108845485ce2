#pragma once

#include "trials.h"

namespace smemlint::explore {

/// A hazard with the trial that shows it best.
struct Judgement {
  facts::Hazard hazard;
  const Trial* trial;
};

/// Merges what the trials observed, and decides how certain each hazard is: one that rests on assumed values
/// stands only if no other trial gets as far with other values and is free of it.
std::vector<Judgement> judge(const Plan& plan, const std::deque<Trial>& trials);

facts::Setting settingOf(const Source& source, const Launch& launch);

}  // namespace smemlint::explore
