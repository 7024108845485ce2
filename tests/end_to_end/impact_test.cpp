#include <algorithm>
#include <filesystem>
#include <map>

#include "harness/catch.h"
#include "harness/repository.h"

namespace smemlint::test {
namespace {

namespace fs = std::filesystem;

/// By name. The text "-" removes a file, and "->TARGET" makes it a link.
using Files = std::map<std::string, std::string>;

/// A change that brings a bug into a.cu, and leaves that file as it is.
struct Case {
  std::string name;
  std::string head;  ///< What a.cu starts with.
  Files before;
  Files after;
  std::string wait = "__syncthreads();";
  std::string tail = "void run(float* v) { k<<<1, 64>>>(v); }";
  bool showsOldBug = false;  ///< The earlier state cannot be restored.
};

std::string sourceOf(const Case& change) {
  return change.head + R"(
__global__ void old(float* v) { __shared__ float s[64]; s[threadIdx.x] = v[0]; v[threadIdx.x] = s[63 - threadIdx.x]; }
void runOld(float* v) { old<<<1, 64>>>(v); }
__global__ void k(float* v) {
  __shared__ float s[64];
  s[threadIdx.x] = v[threadIdx.x];
)" + change.wait +
         "\n  v[threadIdx.x] = s[63 - threadIdx.x];\n}\n" + change.tail + '\n';
}

const std::string kInclude = "#include \"t.h\"";
const std::string kWaits = "#define WAIT __syncthreads();\n";
const std::string kGoesOn = "#define WAIT\n";

Case ofLaunch(std::string name, std::string tail, std::string before, std::string after,
              const std::string& head = "") {
  return {
      std::move(name),    head + '\n' + kInclude, {{"t.h", std::move(before)}}, {{"t.h", std::move(after)}},
      "__syncthreads();", std::move(tail)};
}

Case ofWait(std::string name, std::string head, std::string wait, std::string before, std::string after) {
  return {std::move(name),
          std::move(head),
          {{"t.h", std::move(before)}},
          {{"t.h", std::move(after)}},
          std::move(wait)};
}

/// The header that defines WAIT is reached in some way.
Case ofPath(std::string name, std::string head, const std::string& header, Files others = {}) {
  others[header] = kWaits;
  return {std::move(name), std::move(head), std::move(others), {{header, kGoesOn}}, "WAIT"};
}

Case ofTree(std::string name, std::string head, Files before, Files after, bool showsOldBug) {
  return {.name = std::move(name),
          .head = std::move(head),
          .before = std::move(before),
          .after = std::move(after),
          .wait = "WAIT",
          .showsOldBug = showsOldBug};
}

std::string configured(const std::string& flags) { return "version: 1\nflags: " + flags + '\n'; }

std::vector<Case> changesOfMeaning() {
  const std::string launch = "void run(float* v) { k<<<1, n>>>(v); }";
  return {
      ofLaunch("a constant", launch, "constexpr int n = 64;", "constexpr int n = 128;"),
      ofLaunch("a macro within a macro", "#define ALL (2 * HALF)\nvoid run(float* v) { k<<<1, ALL>>>(v); }",
               "#define HALF 32", "#define HALF 64"),
      ofLaunch("a macro that is gone",
               "#ifdef SMALL\nconstexpr int n = 64;\n#else\nconstexpr int n = 128;\n#endif\n" + launch,
               "#define SMALL", ""),
      ofLaunch("a function", "void run(float* v) { int n = 1; choose(n); k<<<1, n>>>(v); }",
               "inline void choose(int& n) { n = 64; }", "inline void choose(int& n) { n = 128; }"),
      ofLaunch("the size of a type", "using T = Pair;\nconstexpr int n = 64 * sizeof(T);\n" + launch,
               "struct Pair { char a; };", "struct Pair { char a, b; };"),
      ofLaunch("an enumerator", "enum { kLast = kBase, n };\n" + launch, "constexpr int kBase = 63;",
               "constexpr int kBase = 127;"),
      ofLaunch("an explicit instantiation",
               "template <int N> void run(float* v) { k<<<1, N>>>(v); }\n"
               "#define MAKE(N) template void run<N>(float*);\nSIZES(MAKE)",
               "#define SIZES(X) X(64)", "#define SIZES(X) X(64) X(128)"),
      ofLaunch("a default argument",
               "void run(float* v, int n) { k<<<1, n>>>(v); }\nint main() { run(nullptr); }",
               "void run(float* v, int n = 64);", "void run(float* v, int n = 128);"),
      ofLaunch("a default template argument",
               "template <int N> void go(float* v) { k<<<1, N>>>(v); }\nvoid run(float* v) { go(v); }",
               "template <int N = 64> void go(float* v);", "template <int N = 128> void go(float* v);"),
      ofLaunch("a specialisation that is gone", "constexpr int n = Size<int>::n;\n" + launch,
               "template <> struct Size<int> { static const int n = 64; };", "",
               "template <class> struct Size { static const int n = 128; };"),
      ofLaunch("a packing that leaks",
               "struct Cell { char a; int b; };\nconstexpr int n = 16 * sizeof(Cell) - 16;\n" + launch,
               "#pragma pack(1)", ""),
      ofLaunch("a using directive", launch, "using namespace narrow;", "using namespace wide;",
               "namespace narrow { constexpr int n = 64; }\nnamespace wide { constexpr int n = 128; }"),
      ofLaunch("a namespace alias", "constexpr int n = chosen::n;\n" + launch, "namespace chosen = narrow;",
               "namespace chosen = wide;",
               "namespace narrow { constexpr int n = 64; }\nnamespace wide { constexpr int n = 128; }"),
      ofLaunch("the counter", "constexpr int n = 64 << __COUNTER__;\n" + launch, "",
               "constexpr int kId = __COUNTER__;"),
      ofLaunch("a new caller", "void run(float* v, int n) { k<<<1, n>>>(v); }",
               "void run(float*, int);\nint main() { run(nullptr, 64); }",
               "void run(float*, int);\nint main() { run(nullptr, 64); run(nullptr, 128); }"),
      ofWait("an overload that is gone", kInclude + "\n__device__ inline void settle(double) {}",
             "settle(1.0f);", "__device__ inline void settle(float) { __syncthreads(); }", ""),
      ofWait("a better overload", kInclude + "\n__device__ inline void settle(double) { __syncthreads(); }",
             "settle(1.0f);", "", "__device__ inline void settle(float) {}"),
      ofWait("a destructor", kInclude, "{ Fence fence; }",
             "struct Fence { __device__ ~Fence() { __syncthreads(); } };",
             "struct Fence { __device__ ~Fence() {} };"),
      ofWait("an #undef", "#define SAFE\n" + kInclude, "#ifdef SAFE\n__syncthreads();\n#endif", "",
             "#undef SAFE"),
      ofWait("a macro over a built-in", kInclude, "__syncthreads();", "", "#define __syncthreads()"),
      ofWait("text within the kernel", "", kInclude, "__syncthreads();", ""),
  };
}

std::vector<Case> changesByPath() {
  const std::string config = ".smemlint.yaml";
  return {
      ofPath("through another header", "#include \"sub/u.h\"", "t.h", {{"sub/u.h", "#include \"../t.h\""}}),
      ofPath("through a macro", "#define TUNING \"t.h\"\n#include TUNING", "t.h"),
      ofPath("through a pasted name", "#define S(x) #x\n#define NAME(a, b) S(a##b.def)\n#include NAME(t, u)",
             "tu.def"),
      ofPath("through a macro of the flags", "#include TUNING", "t.h",
             {{config, configured("['-DTUNING=\"t.h\"']")}}),
      ofPath("with comments and a splice", "/* a */ # /* b */ incl\\\nude /* c */ \"t.h\"", "t.h"),
      ofPath("with #import", "#import \"t.h\"", "t.h"),
      ofPath("with any extension", "#include \"t.tbl\"", "t.tbl"),
      ofPath("by the flags alone", "", "t.h", {{config, configured("-include t.h")}}),
      ofPath("in a system folder", "#include <t.h>", "sys/t.h", {{config, configured("-isystem sys")}}),
      ofPath("past a namesake", "#include <t.h>", "inc/t.h", {{config, configured("-Iinc")}, {"t.h", ""}}),
      ofPath("with #include_next", "#include <t.h>", "two/t.h",
             {{config, configured("-Ione -Itwo")}, {"one/t.h", "#include_next <t.h>"}}),
      ofPath("behind a link", kInclude, "real/t.h", {{"t.h", "->real/t.h"}}),
      ofPath("beside a link", "#include \"near/u.h\"", "near/t.h",
             {{"near/u.h", "->../far/u.h"}, {"far/u.h", kInclude}}),
      ofTree("another header is picked",
             kInclude + "\n#if FAST\n#include \"fast.h\"\n#else\n#include \"safe.h\"\n#endif",
             {{"t.h", "#define FAST 0"}, {"safe.h", kWaits}, {"fast.h", kGoesOn}},
             {{"t.h", "#define FAST 1"}}, false),
      ofTree("a header is renamed", kInclude, {{"t.h", "#include \"one.h\""}, {"one.h", kWaits}},
             {{"t.h", "#include \"two.h\""}, {"one.h", "-"}, {"two.h", kGoesOn}}, false),
      ofTree("a removed header uncovers another", kInclude,
             {{config, configured("-Iinc")}, {"t.h", kWaits}, {"inc/t.h", kGoesOn}}, {{"t.h", "-"}}, false),
      ofTree("a new header covers another", kInclude, {{config, configured("-Iinc")}, {"inc/t.h", kWaits}},
             {{"t.h", kGoesOn}}, true),
      ofTree("a header that is tested for appears",
             "#if __has_include(\"t.h\")\n" + kGoesOn + "#else\n" + kWaits + "#endif", {}, {{"t.h", ""}},
             true),
      ofTree("a header that is tested for goes",
             "#if __has_include(\"t.h\")\n" + kWaits + "#else\n" + kGoesOn + "#endif", {{"t.h", ""}},
             {{"t.h", "-"}}, false),
      ofTree("a link leads elsewhere", kInclude,
             {{"t.h", "->safe.h"}, {"safe.h", kWaits}, {"fast.h", kGoesOn}}, {{"t.h", "->fast.h"}}, true),
      ofTree(
          "an include folder leads elsewhere", kInclude,
          {{config, configured("-Iarch")}, {"arch", "->safe"}, {"safe/t.h", kWaits}, {"fast/t.h", kGoesOn}},
          {{"arch", "->fast"}}, true),
  };
}

std::vector<Case> changesOfSettings() {
  const std::string head = "#ifdef FAST\n" + kGoesOn + "#else\n" + kWaits + "#endif";
  const auto database = [](const std::string& flags) {
    return R"([{"directory": "$ROOT", "file": "a.cu", "command": "nvcc )" + flags + "\"}]";
  };
  return {
      ofTree("a new configuration", head, {}, {{".smemlint.yaml", configured("-DFAST")}}, true),
      ofTree("a removed configuration", "#define FAST\n#ifdef SAFE\n#undef FAST\n#endif\n" + head,
             {{".smemlint.yaml", configured("-DSAFE")}}, {{".smemlint.yaml", "-"}}, true),
      ofTree("a response file", head, {{".smemlint.yaml", configured("'@flags.txt'")}, {"flags.txt", ""}},
             {{"flags.txt", "-DFAST"}}, true),
      ofTree("a tracked database", head, {{"compile_commands.json", database("")}},
             {{"compile_commands.json", database("-DFAST")}}, true),
      ofTree("the script behind a database", head,
             {{".gitignore", "build"}, {"CMakeLists.txt", ""}, {"build/compile_commands.json", database("")}},
             {{"CMakeLists.txt", "add_compile_definitions(FAST)"},
              {"build/compile_commands.json", database("-DFAST")}},
             true),
      ofTree("the template of a generated header", "#include \"build/t.h\"",
             {{".gitignore", "build"}, {"t.h.in", kWaits}, {"build/t.h", kWaits}},
             {{"t.h.in", kGoesOn}, {"build/t.h", kGoesOn}}, true),
  };
}

void lay(const Repository& project, const Files& files) {
  for (const auto& [name, text] : files) {
    fs::remove(project.path(name));
    if (text.starts_with("->")) {
      fs::create_directories(fs::path(project.path(name)).parent_path());
      fs::create_symlink(text.substr(2), project.path(name));
    } else if (text != "-") {
      project.write(name, text);
    }
  }
}

/// A full run says what the change has brought.
void compareWithFullRun(const Case& change) {
  INFO(change.name);
  const Repository project;
  project.write("a.cu", sourceOf(change));
  lay(project, change.before);
  project.commit();
  const Strings before = project.findings({"."});
  CHECK(before.size() == 1);
  lay(project, change.after);
  Strings expected = project.findings({"."});
  CHECK(expected.size() > 1);
  if (!change.showsOldBug) std::erase(expected, before.at(0));
  CHECK(project.findings({"--changed"}) == expected);

  // As pre-commit does, with the patterns of our hooks.
  project.git({"add", "--all"});
  Strings hook{"--hook"};
  for (const auto& [name, text] : change.after) {
    if (name.ends_with(".h") && text != "-" && !text.starts_with("->") && !name.starts_with("build/"))
      hook.push_back(name);
  }
  CHECK(project.findings(hook) == expected);
}

TEST_CASE("a run on changes shows what a header's new meaning brings") {
  for (const Case& change : changesOfMeaning()) compareWithFullRun(change);
}

TEST_CASE("a run on changes follows every way to a header") {
  for (const Case& change : changesByPath()) compareWithFullRun(change);
}

TEST_CASE("a run on changes takes up changed settings") {
  for (const Case& change : changesOfSettings()) compareWithFullRun(change);
}

}  // namespace
}  // namespace smemlint::test
