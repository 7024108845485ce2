#include <fmt/ranges.h>
#include <llvm/ADT/MapVector.h>

#include "smemlint/analysis/examine.h"
#include "smemlint/facts/static_layout.h"
#include "smemlint/facts/wording.h"
#include "smemlint/support/assert.h"
#include "smemlint/support/text.h"

namespace smemlint::analysis {
namespace {

using ir::VerdictEffect;

constexpr std::size_t kMaxListed = 3;
constexpr std::size_t kMaxLaunchesInReason = 2;

std::string listed(const std::vector<std::string>& items) {
  const std::size_t shown = std::min(items.size(), kMaxListed);
  return fmt::format("{}{}", fmt::join(items.begin(), items.begin() + shown, ", "),
                     shown < items.size() ? fmt::format(" and {} more", items.size() - shown) : "");
}

/// An entry's message, after `lead` and the lines of all entries that say the same.
std::string clauseFor(const KernelResult& kernel, const ir::LedgerEntry& first, std::string_view lead = "") {
  std::vector<std::string> places;
  for (const ir::LedgerEntry& entry : kernel.ledger) {
    if (entry.message == first.message && entry.where.valid())
      places.push_back(facts::lineName(entry.where, kernel.where));
  }
  const std::string head =
      fmt::format("{}{}{}", lead, lead.empty() || places.empty() ? "" : " at ", listed(places));
  return head + (head.empty() ? "" : ": ") + first.message;
}

const ir::LedgerEntry* firstEntry(const KernelResult& kernel, VerdictEffect effect) {
  const auto entry = llvm::find_if(
      kernel.ledger, [&](const ir::LedgerEntry& each) { return effectOf(each.kind) == effect; });
  return entry != kernel.ledger.end() ? &*entry : nullptr;
}

std::string describeRuns(const facts::KernelFacts& kernel) {
  std::vector<std::string> shapes;
  for (const facts::LaunchDescription& launch : kernel.triedLaunches)
    shapes.push_back(facts::blockName(launch.block) + (launch.blockAssumed ? " (assumed)" : ""));
  return "the scenarios had blocks of " + listed(shapes);
}

std::string alternatives(llvm::ArrayRef<Dim3> shapes) {
  constexpr std::size_t kLongList = 8;
  const auto isNext = [&](Dim3 a, Dim3 b) { return b == Dim3{a.x + shapes[1].x - shapes[0].x}; };
  if (shapes.size() > kLongList && std::ranges::adjacent_find(shapes, std::not_fn(isNext)) == shapes.end())
    return fmt::format("{} to {} in steps of {}", shapes[0].x, facts::blockName(shapes.back()),
                       shapes[1].x - shapes[0].x);
  std::vector<std::string> extents;
  for (const Dim3 shape : shapes.drop_back()) extents.push_back(facts::shapeName(shape));
  return fmt::format("{}{}{}", fmt::join(extents, ", "), extents.empty() ? "" : " or ",
                     facts::blockName(shapes.back()));
}

/// Describes a launch's arguments; a tensor map is shown as its box size.
std::string describeArguments(const ir::Program& program, const symbolic::LaunchCase& launch) {
  std::string text;
  std::set<llvm::StringRef> maps;
  for (const auto& [index, value] : launch.arguments) {
    const llvm::StringRef name = program.params[index].name;
    if (value >> 32 == ir::kTensorMapMark) {
      maps.insert(name);
      text += fmt::format(" and a box of {} in {}", facts::byteCount(static_cast<std::uint32_t>(value)),
                          name.rsplit('.').first.str());
    } else if (!maps.contains(name)) {
      text += fmt::format(" and {} = {}", name.str(), value);
    }
  }
  return text;
}

/// Lists every launch that the proof covers.
std::vector<std::string> provedLaunches(const KernelAnalysis& examination) {
  llvm::MapVector<std::string, std::vector<Dim3>, std::map<std::string, unsigned>> shapesUnder;
  for (const symbolic::LaunchCase& launch : examination.proof.launches) {
    std::string terms = examination.assumedShapes.contains(launch.block) ? " (assumed)" : "";
    if (launch.cluster) terms += " in clusters of " + facts::shapeName(*launch.cluster);
    if (launch.grid) terms += " in a grid of " + facts::shapeName(*launch.grid);
    terms += describeArguments(examination.facts.program(), launch);
    if (launch.dynamicBytes)
      terms += fmt::format(" and {} of dynamic shared memory", facts::byteCount(*launch.dynamicBytes));
    if (launch.spec) terms += " as the host launches them";
    if (!llvm::is_contained(shapesUnder[terms], launch.block)) shapesUnder[terms].push_back(launch.block);
  }
  std::vector<std::string> launches;
  for (const auto& [terms, shapes] : shapesUnder) launches.push_back(alternatives(shapes) + terms);
  return launches;
}

/// Ends a proof's sentence with the indices that it trusts, and counts its other conditions.
std::string conditionsOf(const KernelResult& kernel) {
  std::vector<std::string> indices;
  std::set<llvm::StringRef> others;
  for (const ir::LedgerEntry& entry : kernel.ledger) {
    if (entry.kind == ir::LedgerKind::DataIndex)
      indices.push_back(facts::lineName(entry.where, kernel.where));
    else if (effectOf(entry.kind) == VerdictEffect::Conditions)
      others.insert(entry.message);
  }
  return (indices.empty() ? ""
                          : fmt::format(" and the data keep the index at {} in bounds", listed(indices))) +
         (others.empty() ? "" : fmt::format(" ({})", counted(others.size(), "further assumption")));
}

std::string reasonFor(const KernelResult& kernel) {
  if (const auto* skip = firstEntry(kernel, VerdictEffect::Skips)) return clauseFor(kernel, *skip);
  if (const auto* obstacle = firstEntry(kernel, VerdictEffect::BlocksProof))
    return clauseFor(kernel, *obstacle, "no proof");
  if (kernel.hasProof) return kernel.reason + conditionsOf(kernel);
  return kernel.usesShared || kernel.usesMasks ? "no proof was tried"
                                               : "no proof, since it calls code that is not in sight";
}

}  // namespace

KernelResult summarize(const KernelAnalysis& examination) {
  const facts::KernelFacts& kernel = examination.facts;
  KernelResult result{
      .name = kernel.kernel.name,
      .where = kernel.kernel.where,
      .deviceFunction = kernel.kernel.deviceFunction,
      .guessed = kernel.kernel.templateArguments != ir::Kernel::TemplateArguments::Given,
      .usesShared = kernel.usesShared,
      .usesMasks = kernel.usesMasks,
      .staticSharedBytes = layOutStatic(kernel).bytes,
      // A kernel with nothing to prove counts as proved, unless it calls a function whose body is missing.
      .hasProof =
          kernel.needsProof() ? examination.proof.holds : !kernel.ledger.has(ir::LedgerKind::UnseenFunction),
      .ledger = kernel.ledger.entries()};
  if (result.verdict() == Verdict::Proved && kernel.needsProof()) {
    SMEMLINT_ASSERT(!examination.proof.launches.empty());
    SMEMLINT_ASSERT(llvm::none_of(kernel.hazards, std::mem_fn(&facts::Hazard::contradictsProof)));
  }
  if (!kernel.needsProof()) {
    result.reason = "it uses no shared memory and has no barrier";
  } else if (result.verdict() == Verdict::Proved) {
    const std::vector<std::string> launches = provedLaunches(examination);
    const bool isLong = launches.size() > kMaxLaunchesInReason;
    result.reason = isLong
                        ? fmt::format("for blocks of {}, and {} other launches, if assertions hold",
                                      launches.front(), launches.size() - 1)
                        : fmt::format("for blocks of {}, if assertions hold", fmt::join(launches, ", or "));
    if (isLong)
      result.ledger.push_back({ir::LedgerKind::Coverage,
                               {},
                               fmt::format("the proof is for blocks of {}", fmt::join(launches, ", or "))});
  } else if (!kernel.triedLaunches.empty()) {
    result.ledger.push_back({ir::LedgerKind::Coverage, {}, describeRuns(kernel)});
  }
  return result;
}

void completeReason(KernelResult& kernel) { kernel.reason = reasonFor(kernel); }

}  // namespace smemlint::analysis
