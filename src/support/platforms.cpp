#include "smemlint/support/platforms.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint {
namespace {

using Words = llvm::SmallVector<llvm::StringRef>;

Words wordsOf(llvm::StringRef name) {
  Words words;
  llvm::SplitString(name, words, "_-. ");
  return words;
}

bool isAnyOf(llvm::StringRef word, std::initializer_list<llvm::StringRef> list) {
  return llvm::any_of(list, [&](llvm::StringRef entry) { return word.equals_insensitive(entry); });
}

bool negates(llvm::StringRef word) { return isAnyOf(word, {"NO", "NOT", "DISABLE", "WITHOUT", "SKIP"}); }

/// Drops the words at the end that only say that something is there.
void dropSuffixes(Words& words) {
  while (!words.empty() && isAnyOf(words.back(), {"FOUND", "ENABLE", "ENABLED", "SUPPORT", "AVAILABLE",
                                                  "HOME", "COMPILER", "BACKEND", "BUILD", "IS", "ON"}))
    words.pop_back();
}

}  // namespace

bool namesOtherPlatform(std::string_view name) {
  Words words = wordsOf(name);
  const auto isPlatform = [](llvm::StringRef word) {
    return isAnyOf(
        word, {"HIP",    "HIPCC", "HIPBLAS", "HIPIFY",  "ROCM",   "AMD",     "AMDGCN",      "HCC",   "MUSA",
               "MUSACC", "MACA",  "SYCL",    "OPENCL",  "MLU",    "NPU",     "XPU",         "WIN32", "WIN64",
               "MSC",    "MSVC",  "MINGW",   "MINGW32", "CYGWIN", "DOXYGEN", "INTELLISENSE"});
  };
  if (llvm::any_of(words, negates)) return false;
  if (llvm::any_of(words, isPlatform)) return true;
  // These are ordinary words too, as in SLIDING_WINDOWS.
  dropSuffixes(words);
  return !words.empty() &&
         isAnyOf(words.pop_back_val(),
                 {"WINDOWS", "NT", "APPLE", "DARWIN", "ANDROID", "QNX", "METAL", "MPS", "ASCEND"}) &&
         (words.empty() ||
          isAnyOf(words.back(), {"USE", "WITH", "ENABLE", "IS", "ON", "OS", "PLATFORM", "TARGET"}));
}

bool turnsCudaOn(std::string_view name) {
  Words words = wordsOf(name);
  if (namesOtherPlatform(name) || llvm::any_of(words, negates)) return false;
  dropSuffixes(words);
  return !words.empty() && isAnyOf(words.back(), {"CUDA", "CUDATOOLKIT", "GPU", "NVCC"});
}

}  // namespace smemlint
