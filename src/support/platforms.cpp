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

}  // namespace

bool namesOtherPlatform(std::string_view name) {
  return llvm::any_of(wordsOf(name), [](llvm::StringRef word) {
    return isAnyOf(word, {"HIP",     "HIPCC",  "HIPBLAS", "HIPIFY", "ROCM",    "AMD",         "AMDGCN",
                          "HCC",     "MUSA",   "MUSACC",  "MACA",   "SYCL",    "OPENCL",      "METAL",
                          "MPS",     "MLU",    "NPU",     "XPU",    "ASCEND",  "WIN32",       "WIN64",
                          "NT",      "MSC",    "MSVC",    "MINGW",  "MINGW32", "CYGWIN",      "APPLE",
                          "WINDOWS", "DARWIN", "ANDROID", "QNX",    "DOXYGEN", "INTELLISENSE"});
  });
}

bool turnsCudaOn(std::string_view name) {
  Words words = wordsOf(name);
  const auto negates = [](llvm::StringRef word) {
    return isAnyOf(word, {"NO", "DISABLE", "WITHOUT", "SKIP"});
  };
  if (namesOtherPlatform(name) || llvm::any_of(words, negates)) return false;
  while (!words.empty() && isAnyOf(words.back(), {"FOUND", "ENABLE", "ENABLED", "SUPPORT", "AVAILABLE",
                                                  "HOME", "COMPILER", "BACKEND", "BUILD", "IS", "ON"}))
    words.pop_back();
  return !words.empty() && isAnyOf(words.back(), {"CUDA", "CUDATOOLKIT", "GPU", "NVCC"});
}

}  // namespace smemlint
