#include "smemlint/support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>
#include <optional>

#include "smemlint/support/files.h"

namespace smemlint {
namespace {

struct DecodedCharacter {
  std::string_view bytes;
  std::optional<llvm::UTF32> codePoint;  ///< None for a byte that is not UTF-8.
};

DecodedCharacter takeCharacter(std::string_view& text) {
  const auto* const begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* next = begin;
  llvm::UTF32 codePoint = 0;
  DecodedCharacter character{.bytes = text.substr(0, 1)};
  if (llvm::convertUTF8Sequence(&next, begin + text.size(), &codePoint, llvm::strictConversion) ==
      llvm::conversionOK) {
    character = {text.substr(0, next - begin), codePoint};
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

std::uint32_t convertColumn(std::string_view line, std::uint32_t byteColumn, std::uint32_t astralWidth) {
  if (byteColumn <= 1) return 1;
  std::string_view before = line.substr(0, byteColumn - 1);
  std::uint32_t column = byteColumn - before.size();  // Columns past the end of the line count one per byte.
  before = withoutByteOrderMark(before);
  while (!before.empty()) column += takeCharacter(before).codePoint > 0xFFFFU ? astralWidth : 1;
  return column;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const DecodedCharacter character = takeCharacter(text);
    if (!character.codePoint) {
      result += fmt::format("<{:02X}>", static_cast<unsigned char>(character.bytes.front()));
    } else if (!llvm::sys::unicode::isPrintable(static_cast<int>(*character.codePoint))) {
      result += fmt::format("<U+{:04X}>", *character.codePoint);
    } else {
      result += character.bytes;
    }
  }
  return result;
}

std::string validUtf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

std::uint32_t characterColumn(std::string_view line, std::uint32_t byteColumn) {
  return convertColumn(line, byteColumn, 1);
}

std::uint32_t utf16Column(std::string_view line, std::uint32_t byteColumn) {
  return convertColumn(line, byteColumn, 2);
}

bool hasWord(std::string_view text, std::string_view word) {
  const auto continuesName = [&](std::size_t at) {
    return at < text.size() && (llvm::isAlnum(text[at]) || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!continuesName(at - 1) && !continuesName(at + word.size())) return true;
  }
  return false;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  const auto distance = [&](std::string_view candidate) {
    return llvm::StringRef(word).edit_distance_insensitive(candidate);
  };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  if (nearest == candidates.end() || distance(*nearest) > std::max<std::size_t>(2, word.size() / 3))
    return {};
  return fmt::format("; did you mean '{}'?", *nearest);
}

}  // namespace smemlint
