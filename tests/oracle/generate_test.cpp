#include "generate.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

#include "harness/catch.h"
#include "oracle.h"
#include "print.h"

namespace smemlint::test {
namespace {

struct Construct {
  const char* name;
  const char* pattern;  ///< In the printed program. A dot stays within its line.
};

constexpr Construct kConstructs[] = {
    {"a destructor that stores", "~C.*\n +(s\\[|s\\.|m[0-9]+ ).*= "},
    {"a destructor that loads", "~C.*\n +unsigned x[0-9]+ = (s\\[|s\\.|m)"},
    {"a destructor with a barrier", "~C.*\n +__syncthreads"},
    {"several objects in one declaration", "C[0-9]+ o.*, o[0-9]"},
    {"an array of objects", "C[0-9]+ o[0-9]+\\[2]"},
    {"a member that is an object", "C[0-9]+ m[0-9]+;"},
    {"a member that is an array of objects", "C[0-9]+ m[0-9]+\\[2];"},
    {"two bases", "struct C[0-9]+ : C[0-9]+, C"},
    {"a temporary", "}\\.value"},
    {"a temporary in one arm of a choice", "\\? C[0-9]+[{]"},
    {"a temporary that a reference keeps alive", "const C[0-9]+ &"},
    {"a break past an object", " C[0-9]+ o.*\n +if .*\n +break;"},
    {"a continue past an object", " C[0-9]+ o.*\n +if .*\n +continue;"},
    {"a return from the kernel past an object", " C[0-9]+ o.*\n +if .*\n +return;"},
    {"a return from a function past an object", " C[0-9]+ o.*\n +if .*\n +return .*;"},
    {"a default argument that loads", "unsigned a[0-9]+ = s[.[]"},
    {"a default argument that is a shared element", "__device__.*unsigned &r[0-9]+ = s[.[]"},
    {"a default member initialiser that loads", "unsigned (value|m[0-9]+) = s[.[]"},
    {"a default member initialiser that is a shared element", "unsigned &m[0-9]+ = s[.[]"},
    {"a capture by value", "auto f[0-9]+ = \\[[^]]*, v[0-9]"},
    {"a capture by reference", "auto f[0-9]+ = \\[[^]]*&v[0-9]"},
    {"a default capture by value", "= \\[="},
    {"a default capture by reference", "= \\[&[],]"},
    {"a lambda that is called twice", "(f[0-9]+)\\((.|\n)*\\1\\("},
    {"a lambda that is called through a pointer", "(p[0-9]+) = \\+f(.|\n)*\\1\\("},
    {"a pointer to one of two functions", "\\? \\+[fh]"},
    {"a call of a helper", "= h[0-9]+\\("},
    {"a reference to a shared element", "^ +unsigned &r[0-9]+ = s[.[]"},
    {"a reference to a local", "^ +unsigned &r[0-9]+ = v"},
    {"shared memory in a union", "s\\.(halves|bytes)"},
    {"a store to a part of a local union", "^ +u[0-9]+\\.(halves|bytes)"},
    {"an atomic's result as a value", "^ +[vx][0-9]+ = atomic"},
    {"an atomic's result as an index", "\\[\\(?atomic"},
    {"an atomic's result as a condition", "if .*atomic"},
    {"a host loop over block sizes", "for \\(unsigned size"},
    {"a host loop with a constant bound", "\\(i < [0-9]"},
    {"a host loop with an unknown bound", "\\(i < input"},
    {"a block size that an unknown input chooses", "<<<.*input.*\\?.*>>>"},
    {"several launchers", "void launch1"},
    {"a launch through another function", "static void relay"},
};

TEST_CASE("each construct occurs in random kernels that behave and in ones that misbehave") {
  constexpr int kSample = 1000;
  Random random;
  std::vector<std::string> correct;
  std::vector<std::string> faulty;
  for (int i = 0; i < kSample; ++i) {
    const Program program = randomProgram(random, "k");
    (Oracle(program).fault() ? faulty : correct).push_back(print(program));
  }
  for (const Construct& construct : kConstructs) {
    INFO(construct.name);
    const llvm::Regex pattern(construct.pattern, llvm::Regex::Newline);
    const auto occursIn = [&](const std::string& text) { return pattern.match(text); };
    CHECK(std::ranges::any_of(correct, occursIn));
    CHECK(std::ranges::any_of(faulty, occursIn));
  }
}

TEST_CASE("in some random kernels only defaults name shared memory") {
  const llvm::Regex access("[^a-z]s[.[]");
  const llvm::Regex harmless("__shared__.*|unsigned &?(value|[amr][0-9]+) = s[.[]", llvm::Regex::Newline);
  Random random;
  bool found = false;
  for (int i = 0; i < Random::kRounds && !found; ++i) {
    const Program program = randomProgram(random, "k");
    std::string text = print(program);
    while (harmless.match(text)) text = harmless.sub("", text);
    found = !access.match(text) && !llvm::StringRef(text).contains("__sync") && Oracle(program).fault();
  }
  CHECK(found);
}

}  // namespace
}  // namespace smemlint::test
