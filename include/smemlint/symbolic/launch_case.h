#pragma once

#include <map>

#include "smemlint/ir/dim3.h"
#include "smemlint/symbolic/terms.h"

namespace smemlint::symbolic {

/// Values for some operands of a launch, by ir::LaunchOperand.
using OperandValues = std::map<unsigned, std::int64_t>;

/// A launch in terms of the host's inputs.
struct LaunchTerms {
  Term condition = kTrue;             ///< Holds if the launch is made.
  std::map<unsigned, Term> operands;  ///< By ir::LaunchOperand. One that is missing may be anything.

  auto operator<=>(const LaunchTerms&) const = default;
};

/// A launch's terms with a table of their own, so that they are plain data.
struct LaunchSpec {
  static LaunchSpec of(const Terms& terms, const LaunchTerms& original);

  std::vector<Node> nodes;  ///< Operands come before their users.
  LaunchTerms launch;       ///< Refers to `nodes`.

  auto operator<=>(const LaunchSpec&) const = default;
};

struct AssumedLaunch {
  std::vector<Term> assumptions;
  std::map<unsigned, Term> operands;
  std::vector<Term> symbols;  ///< In the order of the spec's nodes.
};

/// Copies a launch into `terms`, and narrows their ranges by its condition and by `fixed`. Empty if that
/// shows the launch to be impossible.
std::optional<AssumedLaunch> assumeLaunch(Terms& terms, const LaunchSpec& spec, const OperandValues& fixed);

/// The launches that one proof covers: a block shape, and whatever else is known of them.
struct LaunchCase {
  Dim3 block;
  std::map<std::uint32_t, std::int64_t> arguments;  ///< By index into Program::params.
  std::optional<Dim3> grid;
  std::optional<Dim3> cluster;  ///< Set only for a proof by runs.
  std::optional<std::uint32_t> dynamicBytes;
  std::optional<LaunchSpec> spec;  ///< What host code says of the operands that are not constant.

  /// The constants of this case, as operands of a launch.
  [[nodiscard]] OperandValues operands() const;

  [[nodiscard]] bool givesBytes() const {
    return dynamicBytes || (spec && spec->launch.operands.contains(ir::kDynamicBytes));
  }

  auto operator<=>(const LaunchCase&) const = default;
};

}  // namespace smemlint::symbolic
