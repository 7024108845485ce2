#include "host_flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <algorithm>

namespace smemlint::project {
namespace {

using llvm::StringRef;

/// Flags that match the pattern give these values. A name with no value is undefined.
struct Effect {
  const char* pattern;
  StringRef macros;
};

constexpr Effect kEffects[] = {
    {"-fopenmp(=.*)?", "_OPENMP=201511 _REENTRANT=1"},
    {"-fno-openmp", "_OPENMP"},
    {"-fopenacc", "_OPENACC=201711 _REENTRANT=1"},
    {"-pthread", "_REENTRANT=1"},
    {"-O0", "__OPTIMIZE__ __OPTIMIZE_SIZE__ __NO_INLINE__=1"},
    {"-O([1-9g]|fast)?", "__OPTIMIZE__=1 __OPTIMIZE_SIZE__ __NO_INLINE__"},
    {"-O[sz]", "__OPTIMIZE__=1 __OPTIMIZE_SIZE__=1 __NO_INLINE__"},
    {"-ffast-math|-Ofast", "__FAST_MATH__=1"},
    {"-fno-fast-math", "__FAST_MATH__"},
    {"-fno-exceptions|-noeh|--no-exceptions", "__EXCEPTIONS __cpp_exceptions"},
    {"-fexceptions", "__EXCEPTIONS=1 __cpp_exceptions=199711L"},
    {"-fno-rtti", "__GXX_RTTI __cpp_rtti"},
    {"-frtti", "__GXX_RTTI=1 __cpp_rtti=199711L"},
    {"-fsanitize=(.*,)?address(,.*)?", "__SANITIZE_ADDRESS__=1"},
    {"-fsanitize=(.*,)?thread(,.*)?", "__SANITIZE_THREAD__=1"},
};

bool matches(StringRef flag, const char* pattern) {
  return llvm::Regex("^(" + std::string(pattern) + ")$").match(flag);
}

/// The extensions of x86 that a flag turns on or off.
llvm::StringMap<bool> featuresOf(StringRef flag) {
  llvm::StringMap<bool> features;
  const auto set = [&](StringRef feature, bool isOn) {
    features[feature] = isOn;
    llvm::X86::updateImpliedFeatures(feature, isOn, features);
  };
  if (flag == "-march=native") {
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      if (feature.getValue()) features[feature.getKey()] = true;
    }
  } else if (flag.consume_front("-march=")) {
    llvm::SmallVector<StringRef> listed;
    if (llvm::X86::parseArchX86(flag) != llvm::X86::CK_None) llvm::X86::getFeaturesForCPU(flag, listed);
    for (const StringRef feature : listed) set(feature, true);
  } else if (matches(flag, "-m(no-)?(s?sse|avx|amx|fma|f16c|bmi|popcnt|lzcnt|aes|pclmul|sha)[-.a-z0-9]*")) {
    flag.consume_front("-m");
    const bool isOn = !flag.consume_front("no-");
    set(flag == "sse4" ? "sse4.2" : flag, isOn);
  }
  return features;
}

}  // namespace

void applyHostFlag(StringRef flag, Macros& macros) {
  for (const Effect& effect : kEffects) {
    // A database has many flags, and to compile a pattern takes far longer than this test.
    if (!StringRef(effect.pattern).contains(flag.take_front(2)) || !matches(flag, effect.pattern)) continue;
    for (const StringRef macro : llvm::split(effect.macros, ' '))
      macros[macro.split('=').first.str()] = macro.split('=').second;
  }
  if (!flag.starts_with("-m")) return;
  for (const auto& feature : featuresOf(flag)) {
    std::string name = feature.getKey().upper();
    std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
    macros["__" + name + "__"] = feature.getValue() ? "1" : "";
  }
}

}  // namespace smemlint::project
