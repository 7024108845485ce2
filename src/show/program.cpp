#include <fmt/ranges.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <cmath>

#include "drawing.h"

namespace smemlint::show {
namespace {

using facts::LaunchInputs;
using ir::Type;
using PointeeKind = ir::KernelSignature::PointeeKind;

constexpr std::int64_t kMiB = kKiB * kKiB;
constexpr std::int64_t kSmallestBuffer = 16 * kMiB;
constexpr std::int64_t kLargestReach = 1024 * kMiB;
constexpr std::size_t kValuesInLine = 12;

std::string typeName(Type type) {
  if (type == Type::Ptr) return "void*";
  if (type == Type::Bool) return "bool";
  if (isFloat(type)) return type == Type::F32 ? "float" : "double";
  return fmt::format("{}int{}_t", isSigned(type) ? "" : "u", 8 * sizeOf(type));
}

std::string literal(Type type, std::int64_t bits) {
  if (!isFloat(type)) {
    if (!isSigned(type)) return fmt::format("{}{}", static_cast<std::uint64_t>(bits), bits < 0 ? "u" : "");
    return bits == INT64_MIN ? "INT64_MIN" : std::to_string(bits);
  }
  const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const double value = type == Type::F32 ? single : std::bit_cast<double>(bits);
  if (!std::isfinite(value)) return std::isnan(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY";
  return type == Type::F32 ? fmt::format("{:#}f", single) : fmt::format("{:#}", value);
}

std::string_view fillerOf(PointeeKind contents) {
  constexpr std::array<std::string_view, 9> kFillers{
      "zeros",  "integers<int8_t>", "integers<int16_t>", "integers<int32_t>", "integers<int64_t>",
      "halves", "fractions<float>", "fractions<double>", "pointers"};
  return kFillers.at(static_cast<std::size_t>(contents));
}

std::string shape(Dim3 extents) { return fmt::format("dim3({}, {}, {})", extents.x, extents.y, extents.z); }

/// Writes the `main` of a reproducer, on the helpers of report/harness.cuh.
class MainWriter {
 public:
  MainWriter(const ir::Program& program, const LaunchInputs& stimulus, bool keepsAliases)
      : program_(program), stimulus_(stimulus), keepsAliases_(keepsAliases) {}

  std::string write(const ir::KernelSignature& signature) {
    add("smemlint::Launch launch({});", signature.expression);
    add("launch.shape({}, {}, {});", shape(stimulus_.grid), shape(stimulus_.block), stimulus_.dynamicBytes);
    if (stimulus_.cluster.volume() > 1) add("launch.inClusters({});", shape(stimulus_.cluster));
    if (stimulus_.cooperative) add("launch.cooperatively();");
    for (const auto [scalar, bits, param] :
         llvm::zip_equal(signature.scalars, stimulus_.arguments, program_.params)) {
      // Give each pointer its own buffer: separate allocations may share a simulated address.
      if (scalar.type == Type::Ptr && !keepsAliases_) buffers_.erase(bits - ir::decode(bits).offset);
      const std::string value = valueOf({scalar.type, bits}, scalar.contents);
      add("launch.set<{}>({}, {}, {});  // {}", typeName(scalar.type), scalar.parameter, scalar.offset, value,
          param.name);
    }
    for (const auto [index, variable] : llvm::enumerate(program_.variables)) {
      if (!variable.qualifiedName.empty())
        addData(addressOf(ir::Space::Variable, index),
                fmt::format("smemlint::symbol(::{})", variable.qualifiedName));
    }
    add("return launch.run();");
    return fmt::format("int main() {{\n{}}}\n", text_);
  }

 private:
  template <typename... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  std::string valueOf(LaunchInputs::MemoryValue datum, PointeeKind contents = PointeeKind::Other) {
    if (datum.type != Type::Ptr) return literal(datum.type, datum.bits);
    if (datum.bits == 0) return "nullptr";
    const std::int64_t offset = ir::decode(datum.bits).offset;
    const std::string buffer = bufferAt(datum.bits - offset, contents);
    return offset == 0 ? buffer : fmt::format("{} + {}", buffer, offset);
  }

  std::string bufferAt(std::int64_t start, PointeeKind contents) {
    const auto [entry, added] = buffers_.try_emplace(start, fmt::format("buffer{}", made_));
    const std::string name = entry->second;
    if (!added) return name;
    ++made_;
    const auto known = stimulus_.extents.find(start);
    const LaunchInputs::Extent extent =
        known != stimulus_.extents.end() ? known->second : LaunchInputs::Extent{};
    // Pad the buffer, in case the GPU accesses bytes that the simulation did not.
    add("char* {} = smemlint::{}({}, {});", name, fillerOf(contents),
        llvm::divideCeil(-extent.begin, kMiB) + 1,
        llvm::divideCeil(std::max(2 * extent.end, kSmallestBuffer), kMiB));
    addData(start, name);
    return name;
  }

  void addData(std::int64_t start, const std::string& buffer) {
    const std::int64_t reach = std::int64_t{1} << (objectShift(ir::Space::Unknown) - 1);
    const auto end = stimulus_.data.lower_bound(start + reach);
    for (auto at = stimulus_.data.lower_bound(start - reach); at != end;) {
      const auto [first, type] = std::pair(at->first, at->second.type);
      std::vector<std::string> values;
      for (std::int64_t next = first;
           at != end && at->first == next && at->second.type == type && values.size() < kValuesInLine;
           ++at, next += sizeOf(type))
        values.push_back(valueOf(at->second));
      add("smemlint::put<{}>({} + {}, {{{}}});", typeName(type), buffer, first - start,
          fmt::join(values, ", "));
    }
  }

  const ir::Program& program_;
  const LaunchInputs& stimulus_;
  bool keepsAliases_;
  std::map<std::int64_t, std::string> buffers_;  ///< Buffer names by simulated address.
  unsigned made_ = 0;
  std::string text_;
};

/// Undefines the user's macros that could clash with the harness's helpers.
std::string freeHelperNames(llvm::StringRef main) {
  constexpr std::array kNames{"Launch",   "launch",    "shape",  "inClusters", "cooperatively",
                              "set",      "run",       "put",    "symbol",     "zeros",
                              "integers", "fractions", "halves", "pointers"};
  std::string text;
  for (const char* name : kNames) {
    if (main.contains(name)) text += fmt::format("#undef {}\n", name);
  }
  return text + '\n';
}

/// Defines weak stubs for undefined symbols, so that the reproducer links.
std::string standIns(const ir::UndefinedSymbols& undefined) {
  std::string aliases;
  for (const auto& [symbols, target] : {std::pair(&undefined.functions, "smemlint_function"),
                                        std::pair(&undefined.variables, "smemlint_variable")}) {
    for (const std::string& symbol : *symbols)
      aliases += fmt::format("asm({:?});\n", fmt::format(".weak {0}; .set {0}, {1}", symbol, target));
  }
  if (aliases.empty()) return {};
  return "// Stand-ins for what other files define.\n#ifndef __CUDA_ARCH__\nextern \"C\" {\n"
         "long smemlint_function() { return 0; }\nlong double smemlint_variable[1 << 16];\n}\n" +
         aliases + "#endif\n\n";
}

Reproducer printed(std::string tool, std::string_view text, std::string_view caveat = "") {
  return {.tool = std::move(tool),
          .outcome = fmt::format("It should print: {}{}{}", text, caveat.empty() ? "" : "\n", caveat)};
}

Reproducer traceless(std::string_view why) {
  return {.outcome = fmt::format("This kind of bug leaves no trace in compute-sanitizer: {}.", why)};
}

Reproducer expectedOutcome(const KernelFacts& kernel, const Hazard& hazard) {
  // compute-sanitizer reports the line inside an inlined callee, not that of the call.
  const auto line = [&](const Event& event) { return facts::lineName(kernel.site(event.site).where, {}); };
  switch (hazard.kind) {
    case Kind::Race: {
      const auto isPlain = [](const Event& event) {
        return event.action == ir::Action::Read || event.action == ir::Action::Write;
      };
      return printed("racecheck",
                     fmt::format("\"Race reported between\" accesses at {} and {}.", line(hazard.first),
                                 line(hazard.second)),
                     !isPlain(hazard.first) || !isPlain(hazard.second)
                         ? "It misses many races with atomics and asynchronous operations."
                     : hazard.withinWarp
                         ? "It may miss a race within a warp, where the compiler keeps the lanes together."
                         : "");
    }
    case Kind::Divergence:
      return hazard.second.site == 0
                 ? traceless("a barrier does not wait for threads that have exited")
                 : printed("synccheck", fmt::format("\"Barrier error detected\" at {}.", line(hazard.first)),
                           "It stays silent if the compiler merges the two barriers into one.");
    case Kind::EarlyExit: return traceless("a barrier does not wait for threads that have exited");
    case Kind::OutOfBounds:
    case Kind::BeyondLaunch:
      return printed("memcheck", fmt::format("\"Invalid __shared__\" access at {}.", line(hazard.first)),
                     "It sees only accesses that leave all of the block's shared memory.");
    case Kind::Misaligned:
      return printed("memcheck", fmt::format("a misaligned \"__shared__\" access at {}.", line(hazard.first)),
                     "It stays silent if the compiler splits the access.");
    case Kind::OutsideMask:
      return printed("synccheck",
                     fmt::format("\"Barrier error detected. Invalid arguments\" at {}.", line(hazard.first)),
                     "It does not check the mask of every collective.");
    case Kind::Deadlock: return {.outcome = "The program should hang, with or without compute-sanitizer."};
    case Kind::BrokenAssertion:
      return {.outcome = "The program should stop at the assertion, unless NDEBUG is defined."};
    case Kind::Overwritten:
    case Kind::CrossRead: return traceless("every access is valid by itself");
    case Kind::GlobalRace:
    case Kind::GridRace: return traceless("it does not look for races on global memory");
    default: return traceless("the program runs, hangs or goes wrong as timing and stale values decide");
  }
}

}  // namespace

Reproducer reproduce(const KernelFacts& kernel, const Hazard& hazard, const ir::KernelSignature& signature,
                     const ir::UndefinedSymbols& undefined) {
  if (!signature.refusal.empty()) return {.refusal = signature.refusal};
  if (kernel.ledger.has(ir::LedgerKind::UnseenFunction))
    return {.refusal = "the kernel calls a function whose definition is not in sight"};
  std::vector<Type> types;
  for (const ir::KernelSignature::Scalar& scalar : signature.scalars) types.push_back(scalar.type);
  const LaunchInputs stimulus = hazard.witness->stimulus(types);
  for (const auto& [start, extent] : stimulus.extents) {
    if (extent.end - extent.begin > kLargestReach)
      return {.refusal =
                  "with the witness's arguments, the kernel reaches over more than 1 GiB of one buffer"};
  }
  Reproducer reproducer = expectedOutcome(kernel, hazard);
  const std::string main = MainWriter(kernel.program(), stimulus, hazard.isGlobal()).write(signature);
  reproducer.program = freeHelperNames(main) + standIns(undefined) + main;
  return reproducer;
}

}  // namespace smemlint::show
