/// The wrappers of `cuda::ptx` spell out the forms of PTX that a toolkit knows, so they serve as a census.

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>

#include <filesystem>
#include <set>

#include "harness/catch.h"
#include "harness/reports.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// How the forms with no model start. None can be used on shared memory.
constexpr auto kUnmodelled = std::to_array<StringRef>(
    {"multimem.", "st.async.mmio.", "st.async.release.", "red.async.mmio.", "red.async.release."});

/// How those start whose model holds whatever follows: they bear only on caches or on tensor memory.
constexpr auto kOfAnyForm = std::to_array<StringRef>(
    {"tcgen05.ld.", "tcgen05.st.", "tcgen05.wait::", "tcgen05.shift.", "tcgen05.dealloc.",
     "tcgen05.relinquish_alloc_permit.", "cp.async.bulk.prefetch."});

bool startsWithAny(StringRef text, llvm::ArrayRef<StringRef> starts) {
  return llvm::any_of(starts, [&](StringRef start) { return text.starts_with(start); });
}

/// The assembly of the statement at the front of the text, with a number for each immediate operand and %0
/// for each register.
std::string formOf(StringRef statement) {
  std::string assembly;
  while ((statement = statement.ltrim()).consume_front("\"")) {
    assembly += statement.split('"').first;
    statement = statement.split('"').second;
  }
  std::vector<std::string> operands;
  for (StringRef rest = statement.split(");").first; rest.contains('"');) {
    const auto [constraint, after] = rest.split('"').second.split('"');
    // Only a tensor map's size may not be 0.
    const bool isSize = after.starts_with("(__size");
    operands.emplace_back(constraint != "n" ? "%0" : isSize ? "128" : "0");
    rest = after;
  }
  std::string form;
  for (StringRef rest = assembly; !rest.empty();) {
    std::size_t number = 0;
    if (rest.consume_front("%")) {
      form += rest.consume_front("%") ? "%%" : !rest.consumeInteger(10, number) ? operands.at(number) : "%";
    } else {
      form += rest.front();
      rest = rest.drop_front();
    }
  }
  return form;
}

std::set<std::string> formsOfToolkit() {
  std::set<std::string> forms;
  const fs::path toolkit = llvm::sys::Process::GetEnv("CUDA_PATH").value_or("");
  for (const char* root : {"include", "include/cccl", "targets/x86_64-linux/include"}) {
    std::error_code absent;
    for (const fs::path& header :
         fs::directory_iterator(toolkit / root / "cuda/__ptx/instructions/generated", absent)) {
      const auto text = llvm::MemoryBuffer::getFile(header.string());
      REQUIRE(text);
      for (const StringRef after : llvm::drop_begin(llvm::split((*text)->getBuffer(), " asm")))
        forms.insert(formOf(after.split('(').second));
    }
  }
  forms.erase("");
  return forms;
}

/// The lines of the IR that stand for an instruction with no model, if the forms are given a shared address.
Strings gapsIn(const std::set<std::string>& forms) {
  std::string source = "__global__ void all() {\n  __shared__ int s[64];\n  unsigned r;\n";
  for (const std::string& form : forms)
    source += fmt::format("  r = __cvta_generic_to_shared(s); asm volatile(\"{}\" : \"+r\"(r));\n", form);
  const Workspace workspace;
  workspace.write("a.cu", source + "}\n");
  const Outcome outcome = workspace.smemlint({"--dump-ir", "a.cu"});
  REQUIRE_THAT(outcome.err, !contains("compile error"));
  REQUIRE_THAT(outcome.out, contains("all"));
  Strings gaps;
  for (const StringRef line : llvm::split(outcome.out, '\n')) {
    if (line.ltrim().starts_with("opaque") || line.contains("is not modelled")) gaps.push_back(line.str());
  }
  return gaps;
}

TEST_CASE("each form of PTX that the toolkit wraps is modelled or named") {
  const std::set<std::string> forms = formsOfToolkit();
  if (forms.empty() && !usesBundledHeaders()) SKIP("this toolkit has no generated wrappers");
  REQUIRE(forms.size() > 1000);
  for (const std::string& gap : gapsIn(forms)) {
    INFO(gap);
    CHECK(startsWithAny(StringRef(gap).split("the PTX instruction ").second, kUnmodelled));
  }
}

TEST_CASE("no model of those forms overlooks a modifier or an operand") {
  std::set<std::string> changed;
  for (const std::string& form : formsOfToolkit()) {
    const StringRef opcode = StringRef(form).take_until([](char c) { return c == ' ' || c == ';'; });
    // A block has several instructions, and a value with no model makes no gap unless it is used.
    if (startsWithAny(opcode, {"{", "mov.", "getctarank."}) || startsWithAny(opcode, kOfAnyForm)) continue;
    const StringRef operands = StringRef(form).drop_front(opcode.size()).split(';').first.trim();
    changed.insert(fmt::format("{}.novel {};", opcode.str(), operands.str()));
    changed.insert(
        fmt::format("{} {}{}1, 2, 3;", opcode.str(), operands.str(), operands.empty() ? "" : ", "));
  }
  if (changed.empty() && !usesBundledHeaders()) SKIP("this toolkit has no generated wrappers");
  REQUIRE(changed.size() > 1000);
  CHECK(gapsIn(changed).size() == changed.size());
}

TEST_CASE("the report names the part of an instruction that no model has consumed") {
  const auto kernelWith = [](const std::string& assembly) {
    return kernelNamed(
        reportOnSource(fmt::format(
            R"(__global__ void k(int* x) {{ __shared__ int s[64]; s[threadIdx.x] = 1; __syncthreads();
                              asm volatile("{}" : "=r"(x[threadIdx.x]) : "l"(s)); }})",
            assembly)),
        "k");
  };
  const auto says = [](const Json& kernel, StringRef text) {
    return StringRef(kernel["reason"].text()).contains(text);
  };
  CHECK(kernelWith("ld.u32 %0, [%1];")["verdict"].text() == "proved");
  const Json modifier = kernelWith("ld.novel.u32 %0, [%1];");
  CHECK(modifier["verdict"].text() == "skipped");
  CHECK(says(modifier, "the modifier .novel of the PTX instruction ld.novel.u32"));
  const Json operand = kernelWith("ld.u32 %0, [%1], 4;");
  CHECK(operand["verdict"].text() == "skipped");
  CHECK(says(operand, "operand 3 of the PTX instruction ld.u32"));
  const Json name = kernelWith("novel.u32 %0;");
  CHECK(name["verdict"].text() == "checked");
  CHECK(says(name, "the PTX instruction novel.u32"));
}

}  // namespace
}  // namespace smemlint::test
