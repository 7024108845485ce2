#pragma once

#include <llvm/Support/Error.h>
#include <string>
#include <vector>

namespace smemlint {

inline constexpr const char* kNoCudaHeaders =
    "no CUDA headers found; install a CUDA toolkit, or run 'pip install nvidia-cuda-runtime nvidia-cuda-crt "
    "nvidia-cuda-cccl' beside smemlint's wheel, or name a toolkit with --cuda-path";

/// The headers of a CUDA toolkit.
struct Toolkit {
  std::string include;
  unsigned version = 0;  ///< As CUDA_VERSION has it: 12090 is 12.9.
  std::vector<std::string> moreFolders;
};

/// The toolkit under `chosen`, if that is not empty. Else the first on the include path, or the machine's, or
/// the one under `bundled`.
llvm::Expected<Toolkit> findToolkit(const std::string& chosen, const std::vector<std::string>& onIncludePath,
                                    const std::string& bundled);

/// Whether a folder has CUDA's own headers, if only a part of them, as each of NVIDIA's wheels does.
bool hasCudaHeaders(const std::string& folder);

/// The root of the toolkit that an nvcc belongs to; empty if it is not on this machine.
std::string toolkitOfNvcc(llvm::StringRef compiler);

}  // namespace smemlint
