#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "smemlint/ir/repair.h"

namespace smemlint {

enum class Severity : std::uint8_t { Note, Warning, Error };

struct Remark {
  Location where;
  std::string message;

  bool operator==(const Remark&) const = default;
};

struct Finding {
  /// Why it is less severe than its rule can be.
  struct Doubt {
    std::string name;
    std::string message;
  };

  std::string rule;
  Severity severity = Severity::Warning;
  Location where;
  std::string message;
  std::string help;
  std::string kernel;
  Location kernelWhere;  ///< Tells namesakes apart.
  std::optional<Doubt> doubt;
  std::vector<Remark> related;  ///< The other access, the calls that lead here, the launch.
  std::vector<Remark> flow;     ///< The witness, in the order in which it happens.
  std::vector<Fix> fixes;       ///< Alternatives, best first.
  std::vector<Repair> repairs;  ///< What the rule wants, likewise. The analysis turns them into fixes.
};

}  // namespace smemlint
