#include "smemlint/rules/advice.h"

#include "common.h"

namespace smemlint::rules {
namespace {

using Side = repair::Synchronize::Point::Side;

std::string advise(const Location& from, const repair::Synchronize& repair) {
  constexpr std::size_t kMaxPlaces = 4;
  std::vector<std::string> places;
  bool splitsBranch = false;
  auto points = repair.points;
  std::ranges::stable_sort(points, {}, [](const auto& point) {
    return std::tuple(point.statement, point.side != Side::Before, point.side == Side::After);
  });
  for (const auto& point : points) {
    Location where = point.statement;
    if (point.side == Side::After) where.line = where.endLine;
    const std::string line = facts::lineName(where, from);
    places.push_back(point.side == Side::Within ? "between the read and the write of " + line
                                                : (point.side == Side::Before ? "before " : "after ") + line);
    splitsBranch |= point.branch.valid();
  }
  if (places.size() > kMaxPlaces) {
    places.resize(kMaxPlaces - 1);
    places.emplace_back("likewise in the steps that follow");
  }
  return fmt::format("add {} {}{}", repair.warp ? "__syncwarp()" : "__syncthreads()", facts::listed(places),
                     splitsBranch ? ", splitting the branch so that all threads reach it" : "");
}

}  // namespace

std::string adviceFor(const Finding& finding, const Repair& repair, const Fix& fix) {
  if (const auto* barriers = std::get_if<repair::Synchronize>(&repair))
    return advise(finding.where, *barriers);
  return std::holds_alternative<repair::Converge>(repair)
             ? fix.description + ", so that all threads of the block reach the barrier"
             : "";
}

}  // namespace smemlint::rules
