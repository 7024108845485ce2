#include "smemlint/facts/doubts.h"

#include <algorithm>
#include <array>

namespace smemlint::facts {
namespace {

constexpr std::string_view kStateSizes = "an assert on the arguments, or a launch in this file, settles it";
constexpr std::string_view kStateShape = "--block-dim, __launch_bounds__ or an assert on blockDim settles it";
constexpr std::string_view kNotPromised = "CUDA does not promise that";
constexpr std::string_view kInstantiate = "an explicit instantiation settles it";

constexpr std::array kTraits{
#define DOUBT(enumerator, name, limit, reason, remedy) DoubtTraits{name, Certainty::limit, reason, remedy},
#include "smemlint/facts/doubts.def"
#undef DOUBT
};
static_assert(kTraits.size() < 64 && std::ranges::is_sorted(kTraits, {}, &DoubtTraits::limit));

}  // namespace

const DoubtTraits& traitsOf(Doubt doubt) { return kTraits.at(static_cast<std::size_t>(doubt)); }

Doubts Doubts::all() {
  Doubts every;
  every.bits_ = (std::uint64_t{1} << kTraits.size()) - 1;
  return every;
}

std::vector<Doubt> Doubts::list() const {
  std::vector<Doubt> doubts;
  for (std::uint64_t rest = bits_; rest != 0; rest &= rest - 1)
    doubts.push_back(static_cast<Doubt>(std::countr_zero(rest)));
  return doubts;
}

}  // namespace smemlint::facts
