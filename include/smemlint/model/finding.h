#pragma once

#include <optional>

#include "smemlint/model/picture.h"
#include "smemlint/model/repair.h"
#include "smemlint/model/reproducer.h"

namespace smemlint {

namespace facts {
struct Hazard;
}

enum class Severity : std::uint8_t { Note, Warning, Error };

struct LocatedMessage {
  Location where;
  std::string message;
  bool inLibrary = false;  ///< In library code, so shown only in machine-readable formats.

  bool operator==(const LocatedMessage&) const = default;
};

struct Finding {
  /// Why a finding's severity was lowered.
  struct Doubt {
    std::string name;
    std::string message;
  };

  /// Findings with equal root causes are reported as one.
  struct RootCause {
    std::string rule;  ///< The rule of the underlying bug, even if this finding is only its symptom.
    Location anchor;
    std::string detail;  ///< Tells apart different causes at the same `anchor` location.
  };

  std::string rule;
  Severity severity = Severity::Warning;
  Location where;
  std::string message;
  std::string help;
  std::string kernel;
  Location kernelWhere;       ///< Tells apart kernels of the same name.
  std::vector<Doubt> doubts;  ///< Gravest first.
  /// The other location involved, such as the earlier access. Two findings that name each other are merged.
  Location partner;
  std::vector<LocatedMessage> related;  ///< The other access, the calls that lead here, the launch.
  std::vector<LocatedMessage> flow;     ///< The events that lead to the bug, in order.
  std::vector<Fix> fixes;               ///< Alternative fixes, best first.
  std::vector<Repair> repairs;          ///< Requested repairs, which the analysis turns into fixes.
  /// The line in a library, if `where` is the user's call. Baselines and suppressions may name it.
  Location origin;
  std::optional<RootCause> root;
  std::vector<std::pair<Location, Location>> races;  ///< All merged races, earlier access first.
  const facts::Hazard* hazard = nullptr;  ///< Valid only until `picture` and `reproducer` are built.
  std::optional<HazardDiagram> picture;
  std::optional<Reproducer> reproducer;
};

}  // namespace smemlint
