#include "smemlint/driver/wire.h"

#include <concepts>
#include <tuple>
#include <type_traits>
#include <vector>

namespace smemlint::driver {
namespace {

template <typename T, typename Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

// Structured bindings stop compiling when a record gains a field, so none can be left behind in the worker.
auto fields(auto& record)
  requires requires { record.second; }
{
  return std::tie(record.first, record.second);
}

auto fields(Is<Location> auto& record) {
  auto& [file, line, column, endLine, endColumn] = record;
  return std::tie(file, line, column, endLine, endColumn);
}

auto fields(Is<Remark> auto& record) {
  auto& [where, message, inLibrary] = record;
  return std::tie(where, message, inLibrary);
}

auto fields(Is<Edit> auto& record) {
  auto& [range, text] = record;
  return std::tie(range, text);
}

auto fields(Is<Fix> auto& record) {
  auto& [description, safe, edits, advice] = record;
  return std::tie(description, safe, edits, advice);
}

auto fields(Is<Finding::Doubt> auto& record) {
  auto& [name, message] = record;
  return std::tie(name, message);
}

auto fields(Is<Finding::Root> auto& record) {
  auto& [rule, anchor, detail] = record;
  return std::tie(rule, anchor, detail);
}

auto fields(Is<Picture::Lane> auto& record) {
  auto& [name, detail] = record;
  return std::tie(name, detail);
}

auto fields(Is<Picture::Step> auto& record) {
  auto& [kind, lanes, where, text, when, culprit] = record;
  return std::tie(kind, lanes, where, text, when, culprit);
}

auto fields(Is<Picture::Cell> auto& record) {
  auto& [span, index, threads, state, outside] = record;
  return std::tie(span, index, threads, state, outside);
}

auto fields(Is<Picture::Row> auto& record) {
  auto& [title, cells] = record;
  return std::tie(title, cells);
}

auto fields(Is<Picture::Wait> auto& record) {
  auto& [who, place, barrier, lack, on] = record;
  return std::tie(who, place, barrier, lack, on);
}

auto fields(Is<Picture> auto& record) {
  auto& [lanes, steps, fault, rowsCaption, rows, waits] = record;
  return std::tie(lanes, steps, fault, rowsCaption, rows, waits);
}

auto fields(Is<Reproducer> auto& record) {
  auto& [refusal, source, flags, architecture, tool, outcome, program] = record;
  return std::tie(refusal, source, flags, architecture, tool, outcome, program);
}

auto fields(Is<Finding> auto& record) {
  auto& [rule, severity, where, message, help, kernel, kernelWhere, doubt, related, flow, fixes, spentRepairs,
         origin, root, races, spentHazard, picture, reproducer] = record;
  return std::tie(rule, severity, where, message, help, kernel, kernelWhere, doubt, related, flow, fixes,
                  origin, root, races, picture, reproducer);
}

auto fields(Is<analysis::Region> auto& record) {
  auto& [name, function, where, offset, bytes, padding, conflictDegree] = record;
  return std::tie(name, function, where, offset, bytes, padding, conflictDegree);
}

auto fields(Is<analysis::Overlay> auto& record) {
  auto& [variables, saving] = record;
  return std::tie(variables, saving);
}

auto fields(Is<analysis::DynamicUsage> auto& record) {
  auto& [bytes, basis, parts] = record;
  return std::tie(bytes, basis, parts);
}

auto fields(Is<analysis::Occupancy> auto& record) {
  auto& [blockThreads, blockAssumed, blocks, blocksByShared, blocksByThreads, bytesToShed] = record;
  return std::tie(blockThreads, blockAssumed, blocks, blocksByShared, blocksByThreads, bytesToShed);
}

auto fields(Is<analysis::Usage> auto& record) {
  auto& [architecture, variables, overlays, dynamic, occupancy] = record;
  return std::tie(architecture, variables, overlays, dynamic, occupancy);
}

auto fields(Is<analysis::KernelResult> auto& record) {
  auto& [name, where, deviceFunction, guessed, usesShared, usesMasks, staticSharedBytes, verdict, reason,
         assumptions, usage] = record;
  return std::tie(name, where, deviceFunction, guessed, usesShared, usesMasks, staticSharedBytes, verdict,
                  reason, assumptions, usage);
}

auto fields(Is<analysis::FileResult> auto& record) {
  auto& [findings, kernels, compileErrors, missingHeaders, includedFiles, digests, errorsBearOnKernels,
         hasDeviceCode, failure, dump] = record;
  return std::tie(findings, kernels, compileErrors, missingHeaders, includedFiles, digests,
                  errorsBearOnKernels, hasDeviceCode, failure, dump);
}

template <typename T>
void write(std::string& out, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.has_value(); }) {
    write(out, std::uint8_t{value.has_value()});
    if (value) write(out, *value);
  } else if constexpr (requires { value.size(); }) {
    write(out, value.size());
    for (const auto& element : value) write(out, element);
  } else {
    std::apply([&](const auto&... field) { (write(out, field), ...); }, fields(value));
  }
}

template <typename T>
bool read(std::string_view& in, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    if (in.size() < sizeof value) return false;
    in.copy(reinterpret_cast<char*>(&value), sizeof value);
    in.remove_prefix(sizeof value);
    return true;
  } else if constexpr (requires { value.has_value(); }) {
    std::uint8_t present = 0;
    return read(in, present) && (present == 0 || read(in, value.emplace()));
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = 0;
    if (!read(in, size) || size > in.size()) return false;
    value.resize(size);
    for (auto& element : value) {
      if (!read(in, element)) return false;
    }
    return true;
  } else {
    return std::apply([&](auto&... field) { return (read(in, field) && ...); }, fields(value));
  }
}

}  // namespace

std::string encode(const analysis::FileResult& result) {
  std::string bytes;
  write(bytes, result);
  return bytes;
}

std::optional<analysis::FileResult> decode(std::string_view bytes) {
  analysis::FileResult result;
  if (!read(bytes, result) || !bytes.empty()) return std::nullopt;
  return result;
}

}  // namespace smemlint::driver
