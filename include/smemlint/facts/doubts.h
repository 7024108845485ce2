#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

namespace smemlint::facts {

enum class Certainty : std::uint8_t {
  Guessed,  ///< Likely spurious: vanishes under other typical inputs, or depends on unmodelled code.
  Assumed,  ///< Needs an assumed but typical launch, argument or buffer content.
  Certain,  ///< Follows from the source alone.
};

/// Something that a witness assumes, or a reason why its hazard may do no harm.
enum class Doubt : std::uint8_t {
#define DOUBT(enumerator, ...) enumerator,
#include "smemlint/facts/doubts.def"
#undef DOUBT
};

struct DoubtTraits {
  std::string_view name;
  Certainty limit;
  std::string_view reason;
  std::string_view remedy;  ///< How the user can remove the doubt.
};

const DoubtTraits& traitsOf(Doubt doubt);

class Doubts {
 public:
  static Doubts all();

  Doubts() = default;
  explicit Doubts(Doubt doubt) { addIf(true, doubt); }

  void addIf(bool applies, Doubt doubt) { bits_ |= std::uint64_t{applies} << static_cast<unsigned>(doubt); }
  Doubts operator|(Doubts other) const {
    other.bits_ |= bits_;
    return other;
  }

  [[nodiscard]] bool empty() const { return bits_ == 0; }
  [[nodiscard]] bool has(Doubt doubt) const { return (bits_ & Doubts(doubt).bits_) != 0; }
  /// Gravest first.
  [[nodiscard]] std::vector<Doubt> list() const;
  [[nodiscard]] Certainty certainty() const {
    return empty() ? Certainty::Certain : traitsOf(static_cast<Doubt>(std::countr_zero(bits_))).limit;
  }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace smemlint::facts
