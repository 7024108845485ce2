#pragma once

#include <llvm/Support/Error.h>
#include <string>
#include <vector>

namespace smemlint {

inline constexpr const char* kNoCudaHeaders =
    "no CUDA headers found; install a CUDA toolkit, or run 'pip install nvidia-cuda-runtime nvidia-cuda-crt "
    "nvidia-cuda-cccl' beside smemlint's wheel, or name a toolkit with --cuda-path";

struct Toolkit {
  std::string include;
  unsigned version = 0;  ///< As CUDA_VERSION has it: 12090 is 12.9.
  std::vector<std::string> moreFolders;
};

/// Uses `chosen` if it is set; else searches the include path, the machine, then `bundled`.
llvm::Expected<Toolkit> findToolkit(const std::string& chosen, const std::vector<std::string>& onIncludePath,
                                    const std::string& bundled);

/// Whether a folder has any of CUDA's own headers.
bool hasCudaHeaders(const std::string& folder);

/// The root of the toolkit that an nvcc belongs to; empty if it is not on this machine.
std::string toolkitOfNvcc(llvm::StringRef compiler);

}  // namespace smemlint
