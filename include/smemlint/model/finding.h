#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "smemlint/model/picture.h"
#include "smemlint/model/repair.h"
#include "smemlint/model/reproducer.h"

namespace smemlint {

namespace facts {
struct Hazard;
}

enum class Severity : std::uint8_t { Note, Warning, Error };

struct Remark {
  Location where;
  std::string message;
  bool inLibrary = false;  ///< Only the formats that programs read show it.

  bool operator==(const Remark&) const = default;
};

struct Finding {
  /// Why it is less severe than its rule can be.
  struct Doubt {
    std::string name;
    std::string message;
  };

  /// Findings with the same one have one cause, wherever they lie.
  struct Root {
    std::string rule;  ///< That which names the cause best. A finding of another shows only a consequence.
    Location anchor;
    std::string detail;  ///< Tells apart the causes that share an anchor.
  };

  std::string rule;
  Severity severity = Severity::Warning;
  Location where;
  std::string message;
  std::string help;
  std::string kernel;
  Location kernelWhere;  ///< Tells namesakes apart.
  std::optional<Doubt> doubt;
  /// Its other half, such as the earlier access; invalid if it has none. Two findings that are each other's
  /// partners are one.
  Location partner;
  std::vector<Remark> related;  ///< The other access, the calls that lead here, the launch.
  std::vector<Remark> flow;     ///< The witness, in the order in which it happens.
  std::vector<Fix> fixes;       ///< Alternatives, best first.
  std::vector<Repair> repairs;  ///< What the rule wants, likewise. The analysis turns them into fixes.
  /// The line in a library, if `where` is the user's call. Stored baselines, comments and fingerprints may
  /// name it.
  Location origin;
  std::optional<Root> root;
  std::vector<std::pair<Location, Location>>
      races;                              ///< All that it stands for, each with the earlier access first.
  const facts::Hazard* hazard = nullptr;  ///< Until the analysis has made the next two of its witness.
  std::optional<Picture> picture;
  std::optional<Reproducer> reproducer;
};

}  // namespace smemlint
