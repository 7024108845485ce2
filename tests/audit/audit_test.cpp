#include "audit.h"

#include <llvm/ADT/STLExtras.h>

#include <csignal>
#include <set>

#include "harness/catch.h"
#include "harness/workspace.h"
#include "isolate.h"
#include "smemlint/support/files.h"
#include "smemlint/support/sources.h"

namespace smemlint::test {
namespace {

using ir::Op;
using Lines = std::set<std::uint32_t>;

audit::Report auditPath(const std::string& file, const audit::Settings& settings = {}) {
  return audit::auditFile({.file = file, .cacheFolder = SMEMLINT_BUILD_DIR "/cache"}, settings);
}

audit::Report auditText(std::string_view text, const audit::Settings& settings = {}) {
  const Workspace workspace;
  workspace.write("program.cu", text);
  return auditPath(workspace.path("program.cu"), settings);
}

Lines linesOf(const std::vector<audit::LocatedMessage>& remarks) {
  Lines lines;
  for (const audit::LocatedMessage& remark : remarks) lines.insert(remark.where.line);
  return lines;
}

Lines linesWith(std::string_view text, llvm::StringRef mark) {
  Lines lines;
  for (const auto& [index, line] : llvm::enumerate(splitLines(text))) {
    if (llvm::StringRef(line).contains(mark)) lines.insert(index + 1);
  }
  return lines;
}

/// Takes instructions out of each kernel, as a faulty lowering would.
audit::Settings without(std::function<bool(const ir::Program&, const ir::Instr&)> isLost) {
  return {.tamper = [isLost = std::move(isLost)](ir::Kernel& kernel) {
    std::erase_if(kernel.program.code, [&](const ir::Instr& instr) { return isLost(kernel.program, instr); });
    return true;
  }};
}

/// With nothing lowered, the audit names all that the kernels reach.
audit::Settings withoutCode() {
  return {.tamper = [](ir::Kernel& kernel) {
    kernel.program.code.clear();
    return !kernel.deviceFunction;
  }};
}

TEST_CASE("the audit finds the test programs accounted for", "[audit]") {
  std::size_t items = 0;
  for (const std::string& name : listSources("testdata", {".cu"})) {
    if (name.starts_with("testdata/cli/")) continue;
    const audit::Report report = auditPath(absolutePath(name, SMEMLINT_SOURCE_DIR));
    INFO(name << '\n' << print(report));
    CHECK(report.unaccounted.empty());
    // The audit may give up only where smemlint does, or on code that is meant not to compile.
    if (!name.starts_with("testdata/damaged/") &&
        !llvm::StringRef(readSource(name)).contains("expect-skipped"))
      CHECK(report.notAudited.empty());
    items += report.items;
  }
  CHECK(items > 0);
}

constexpr std::string_view kEachKind = R"(
__global__ void kernel(int* data) {
  __shared__ int slots[64];
  __shared__ unsigned long long gate;
  const unsigned window = __cvta_generic_to_shared(slots);
  const unsigned bar = __cvta_generic_to_shared(&gate);
  slots[threadIdx.x] = 1;                                                       // store
  data[0] = slots[data[1]];                                                     // load
  slots[0] += 2;                                                                // load, store
  atomicAdd(&slots[1], 1);                                                      // atomic
  memset(slots, 0, sizeof slots);                                               // store
  memcpy(data, slots, 16);                                                      // load
  __syncthreads();                                                              // barrier
  __syncwarp();                                                                 // warp
  asm volatile("bar.sync 1, 64;");                                              // named
  asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(bar));                 // init
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(window), "r"(3));                // store
  asm volatile("ld.u32 %0, [%1];" : "=r"(data[2]) : "l"(slots));                // load
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(window), "l"(data));  // copy
}
)";

TEST_CASE("the audit names the line of each instruction that is taken out", "[audit]") {
  using Row = std::pair<Op, const char*>;
  const auto [op, mark] = GENERATE(Row{Op::Store, " store"}, Row{Op::Load, " load"},
                                   Row{Op::Atomic, "// atomic"}, Row{Op::Barrier, "// barrier"},
                                   Row{Op::WarpSync, "// warp"}, Row{Op::NamedBarrier, "// named"},
                                   Row{Op::MbarrierInit, "// init"}, Row{Op::AsyncCopy, "// copy"});
  const audit::Report report = auditText(
      kEachKind, without([op](const ir::Program&, const ir::Instr& instr) { return instr.op == op; }));
  INFO(print(report));
  CHECK(linesOf(report.unaccounted) == linesWith(kEachKind, mark));
}

TEST_CASE("the audit tells two calls of one helper apart", "[audit]") {
  constexpr std::string_view kProgram = R"(
__device__ void meet() { __syncthreads(); }
__global__ void kernel() {
  meet();
  meet();
})";
  const std::uint32_t line = GENERATE(4U, 5U);
  const audit::Report report =
      auditText(kProgram, without([&](const ir::Program& program, const ir::Instr& instr) {
                  return program.frames[program.sites[instr.site].frame].call.line == line;
                }));
  REQUIRE(linesOf(report.unaccounted) == Lines{2});
  CHECK(report.unaccounted.size() == 1);
  CHECK(report.unaccounted[0].text.ends_with("program.cu:" + std::to_string(line)));
}

TEST_CASE("one access does not stand in for another in the same expression", "[audit]") {
  constexpr std::string_view kProgram = R"(__global__ void kernel(int* data) {
  __shared__ int s[64];
  *data = s[s[data[1]]];
})";
  const char* text = GENERATE("s[s[data[1]]]", "s[data[1]]");
  const audit::Report report =
      auditText(kProgram, without([&](const ir::Program& program, const ir::Instr& instr) {
                  return program.sites[instr.site].text == text;
                }));
  CHECK(report.items == 2);
  CHECK(report.unaccounted.size() == 1);
}

TEST_CASE("the audit follows shared memory wherever C++ takes it", "[audit]") {
  constexpr std::string_view kProgram = R"(
__shared__ int slots[64];
struct Guard {
  __device__ ~Guard();
};
__device__ Guard::~Guard() { __syncthreads(); }                       // seen
struct Base {
  __device__ virtual void first() = 0;
  __device__ virtual void second() {}
};
struct Derived : Base {
  __device__ void first() override { slots[0] = 1; }                  // seen
  __device__ void second() override { slots[1] = 1; }
};
struct Unrelated {
  __device__ virtual void first() { slots[2] = 1; }
};
struct Pair {
  int *near, *far;
};
__device__ void clear(int* p) { *p = 0; }                             // seen
__device__ void mark(int* p) { *p = 1; }                              // seen
__device__ void (*actions[])(int*) = {clear, mark};
__device__ int next() { return slots[3]; }                            // seen
__device__ int identity(int value = next()) { return value; }
__device__ void descend(int* p, int* q, int n) {
  *p = n;                                                             // seen
  if (n > 0) descend(q, p, n - 1);
}
__device__ void maybe(bool wanted) {
  if (wanted) __syncthreads();
}
__global__ void kernel(Base* object, int* data, int n) {
  Guard guard;
  object->first();
  actions[n](slots);
  identity();
  descend(data, slots, n);
  maybe(false);
  int* choices[] = {data, slots};
  *choices[n] = 1;                                                    // seen
  *reinterpret_cast<int*>(reinterpret_cast<size_t>(slots) + 4) = 1;   // seen
  int unused = slots[4];                                              // seen
  Pair pair{slots, data};
  *pair.far = 1;
  data[slots + n - slots] = 1;
  if (n == 7) {
    assert(false);
    slots[5] = 1;
  }
})";
  const audit::Report report = auditText(kProgram, withoutCode());
  INFO(print(report));
  CHECK(report.notAudited.empty());
  CHECK(linesOf(report.unaccounted) == linesWith(kProgram, "// seen"));
}

TEST_CASE("the audit sees shared variables that Clang would discard", "[audit]") {
  constexpr std::string_view kProgram = R"(
struct Cell {
  int value;
  __device__ Cell() : value(0) {}
};
__shared__ int outer;
__global__ void kernel() {
  __shared__ Cell inner;
  outer = 1;        // seen
  inner.value = 1;  // seen
})";
  CHECK(auditText(kProgram).unaccounted.empty());
  CHECK(linesOf(auditText(kProgram, withoutCode()).unaccounted) == linesWith(kProgram, "// seen"));
}

TEST_CASE("the ledger accounts for its own place and for what a call there leads to", "[audit]") {
  constexpr std::string_view kProgram = R"(
__shared__ int slots[64];
__device__ int first() { return slots[0]; }
__global__ void kernel() {
  slots[1] = first();
})";
  // Leaves only a record at this column of the assignment.
  const auto recordAt = [&](std::uint32_t column) {
    const auto tamper = [&](ir::Kernel& kernel) {
      ir::Program& program = kernel.program;
      program.code = {{.op = Op::Opaque, .site = static_cast<ir::SiteId>(program.sites.size())}};
      program.sites.push_back({.where = {kernel.where.file, 5, column, 5, column + 1}});
      return true;
    };
    return linesOf(auditText(kProgram, {.tamper = tamper}).unaccounted);
  };
  CHECK(recordAt(3) == Lines{3});
  CHECK(recordAt(14) == Lines{5});

  const auto refuse = [](ir::Kernel& kernel) {
    kernel.program.code.clear();
    kernel.ledger.add(ir::LedgerKind::UnreadCode, kernel.where, "it is too large");
    return true;
  };
  CHECK(auditText(kProgram, {.tamper = refuse}).unaccounted.empty());
}

TEST_CASE("the audit names a kernel that is not listed", "[audit]") {
  constexpr std::string_view kProgram = R"(
template <int N>
__global__ void kernel() {}
void run() {
  kernel<1><<<1, 1>>>();
  kernel<2><<<1, 1>>>();
})";
  const audit::Report report =
      auditText(kProgram, {.tamper = [](ir::Kernel& kernel) { return kernel.name != "kernel<2>"; }});
  REQUIRE(report.unaccounted.size() == 1);
  CHECK(report.unaccounted[0].kernel == "kernel<2>");

  const audit::Report bounded = auditText(kProgram, {.instantiations = 1});
  CHECK(bounded.audited == 1);
  CHECK_THAT(print(bounded), contains("not audited: past the first 1 instantiation of its template"));
}

TEST_CASE("a kernel that cannot be generated is counted, and the others are still audited", "[audit]") {
  constexpr std::string_view kProgram = R"(
#include <absent.h>
struct Broken {
  __device__ int get() { return absent(); }
};
__device__ void vanishing() { absent::sync(); }
__global__ void own(int* data) { *data = absent(); }            // gap
__global__ void method(int* data) { *data = Broken().get(); }   // gap
__global__ void statement() { vanishing(); }                    // gap
__global__ void pointer(void (*action)()) { action(); }         // gap
__global__ void sound() { __syncthreads(); }
void host() { Absent value; }
)";
  const audit::Report report = auditText(kProgram);
  INFO(print(report));
  CHECK(linesOf(report.notAudited) == linesWith(kProgram, "// gap"));
  CHECK(report.audited == 1);
  CHECK(report.items == 1);
}

TEST_CASE("the audit outlives a crash in the code generator", "[audit]") {
  auto result = audit::isolated([]() -> llvm::json::Value { return std::raise(SIGKILL); });
  CHECK_THAT(toString(result.takeError()), contains("Killed"));
}

}  // namespace
}  // namespace smemlint::test
