#include "smemlint/ir/architecture.h"

#include <llvm/ADT/StringRef.h>

#include <array>

namespace smemlint {
namespace {

constexpr auto kTable = std::to_array<Architecture>({
    {50, 48 * kKiB, 64 * kKiB, 0, 256, 32, 2048},       {52, 48 * kKiB, 96 * kKiB, 0, 256, 32, 2048},
    {53, 48 * kKiB, 64 * kKiB, 0, 256, 32, 2048},       {60, 48 * kKiB, 64 * kKiB, 0, 256, 32, 2048},
    {61, 48 * kKiB, 96 * kKiB, 0, 256, 32, 2048},       {62, 48 * kKiB, 64 * kKiB, 0, 256, 32, 2048},
    {70, 96 * kKiB, 96 * kKiB, 0, 256, 32, 2048},       {75, 64 * kKiB, 64 * kKiB, 0, 256, 16, 1024},
    {80, 163 * kKiB, 164 * kKiB, kKiB, 128, 32, 2048},  {86, 99 * kKiB, 100 * kKiB, kKiB, 128, 16, 1536},
    {87, 163 * kKiB, 164 * kKiB, kKiB, 128, 16, 1536},  {88, 99 * kKiB, 100 * kKiB, kKiB, 128, 16, 1536},
    {89, 99 * kKiB, 100 * kKiB, kKiB, 128, 24, 1536},   {90, 227 * kKiB, 228 * kKiB, kKiB, 128, 32, 2048},
    {100, 227 * kKiB, 228 * kKiB, kKiB, 128, 32, 2048}, {101, 227 * kKiB, 228 * kKiB, kKiB, 128, 24, 1536},
    {103, 227 * kKiB, 228 * kKiB, kKiB, 128, 32, 2048}, {110, 227 * kKiB, 228 * kKiB, kKiB, 128, 24, 1536},
    {120, 99 * kKiB, 100 * kKiB, kKiB, 128, 24, 1536},  {121, 99 * kKiB, 100 * kKiB, kKiB, 128, 24, 1536},
});

}  // namespace

Architecture Architecture::named(std::string_view name) {
  llvm::StringRef rest = llvm::StringRef(name).split('_').second;
  unsigned number = 0;
  rest.consumeInteger(10, number);
  Architecture found = kTable.front();
  for (const Architecture& row : kTable) {
    if (row.number <= number) found = row;
  }
  found.number = number;
  // ptxas lifts the limit on static memory for architecture-specific targets.
  if (rest == "a") found.staticLimit = found.perBlock;
  return found;
}

}  // namespace smemlint
