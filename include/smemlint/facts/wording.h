#pragma once

#include <llvm/ADT/StringRef.h>

#include "smemlint/facts/facts.h"

namespace smemlint::facts {

/// `5`, `(5, 1)`
std::string threadIndexName(const LaunchDescription& launch, const Event& event);
/// `thread 5`, `thread (5, 1)`
std::string threadName(const LaunchDescription& launch, const Event& event);
/// `tile[2][3]`, `state.count`
std::string elementName(const KernelFacts& kernel, const Event& event);
/// The array, or the name through which the dynamic buffer was reached.
const std::string& arrayName(const KernelFacts& kernel, const Event& event);
std::string_view verb(const Event& event);
/// `line 8`, with the file's name if it is not that of `from`.
std::string lineName(const Location& place, const Location& from);
/// `256`, `16x16`
std::string shapeName(Dim3 block);
/// `256 threads`, `16x16 threads`
std::string blockName(Dim3 block);
/// `1536 bytes`, `48 KiB`
std::string byteCount(std::uint64_t bytes);
/// `Tile::load` for `Tile<float>::load<4>`
std::string withoutTemplateArguments(std::string_view function);
/// `a`, `a and b`, `a, b and c`
std::string listed(const std::vector<std::string>& parts);
/// `0-7, 9 and 16-23`, for numbers that ascend.
std::string rangesOf(const std::vector<std::uint32_t>& numbers);
/// `blocks of 256 threads and n = 1000`; empty if nothing was assumed.
std::string assumptions(const KernelFacts& kernel, const LaunchDescription& launch);

}  // namespace smemlint::facts
