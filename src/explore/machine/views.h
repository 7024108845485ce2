#pragma once

#include "races.h"

namespace smemlint::explore {

/// Follows which name each byte of the dynamic buffer was written through, to see names get in each other's
/// way.
class ViewTracker {
 public:
  /// A view as it stands in one run; 0 is none. Registers carry it along with an address.
  using Id = std::uint16_t;

  ViewTracker(const Plan& plan, Run& run);

  /// The view of a pointer variable that now holds `offset`, derived from `parent`.
  Id name(std::uint32_t view, Id parent, std::int64_t offset);
  void access(const Access& access, Id view);
  /// Drops what turned out to be one array seen through a part of it, and names the view of every event.
  void finish();
  /// Gives an event the view through which an instruction reached the buffer.
  void describe(facts::Event& event, Pc pc) const;

 private:
  struct Instance {
    std::uint32_t view = 0;
    Id parent = 0;
    Id root = 0;
    std::int64_t offset = 0;
    std::int64_t low = INT64_MAX;  ///< The bytes accessed through it.
    std::int64_t high = 0;
    bool moves = false;  ///< It is a cursor, not a part of the buffer.
    bool read = false;
  };

  struct Write {
    Pc pc = 0;
    Id view = 0;
    Thread thread = 0;
  };

  struct Byte {
    Write latest;
    Write lost;  ///< What another view overwrote without having read it.
    Write overwriter;
    Id readThrough = 0;
  };

  [[nodiscard]] bool sameName(Id a, Id b) const;
  [[nodiscard]] bool separateArrays(Id a, Id b) const;
  [[nodiscard]] bool mayCollide(Id a, Id b) const;
  [[nodiscard]] bool descends(Id child, Id ancestor) const;
  [[nodiscard]] bool isDeliberate(const Observation& overwrite) const;
  Observation& report(facts::Hazard::Kind kind, Write first, Write second, const Access& access,
                      std::int64_t offset);

  const Plan& plan_;
  Run& run_;
  int grainShift_ = 2;  ///< No access is narrower than this power of two, so one byte in so many is followed.
  std::vector<Instance> instances_{1};
  llvm::DenseMap<std::uint32_t, Id> ids_;
  std::vector<Id> viewAt_;  ///< By instruction.
  std::vector<Byte> bytes_;
};

}  // namespace smemlint::explore
