#pragma once

#include <string>
#include <vector>

namespace smemlint {

/// Whether a header's name, as written in an `#include`, is one of PyTorch's or of a folder of them.
bool isTorchHeader(std::string_view name);

/// Whether this is an include folder of an installed PyTorch.
bool hasTorchHeaders(const std::string& folder);

/// The include folders of the PyTorch in the active Python environment, and of Python itself. Empty if it has
/// none.
std::vector<std::string> findTorchHeaders();

/// Whether the PyTorch in one of these include folders compiles only as C++20 or later.
bool torchNeedsCxx20(const std::vector<std::string>& folders);

}  // namespace smemlint
