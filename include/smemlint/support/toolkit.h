#pragma once

#include <string>
#include <vector>

namespace smemlint {

/// The folders in which a CUDA toolkit may keep its headers: `include`, and as conda has it, one for each
/// target.
std::vector<std::string> toolkitHeaderFolders(const std::string& root);

}  // namespace smemlint
