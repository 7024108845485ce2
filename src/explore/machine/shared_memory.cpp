#include "shared_memory.h"

#include <cstring>

namespace smemlint::explore {

SharedMemory::Object& SharedMemory::reach(const Access& access) {
  Object& object = objects_[access.object];
  const auto end = static_cast<std::size_t>(access.offset) + access.bytes;
  if (end > object.bytes.size()) {
    const std::size_t size = llvm::alignTo(std::max(end, object.bytes.size() * 2), 256);
    object.bytes.resize(size);
    object.flags.resize(size);
    object.words.resize(size / 4);
  }
  if (object.usedAt != now_) touched_.push_back(access.object);
  object.usedAt = now_;
  return object;
}

SharedMemory::Content SharedMemory::read(const Access& access) {
  Object& object = reach(access);
  std::uint8_t flags = kInitialized | kKnown;
  for (std::uint32_t i = 0; i < access.bytes; ++i) flags &= object.flags[access.offset + i];
  const WordState& word = object.words[access.offset / 4];
  if (word.writtenAt != 0) object.oldestRead = std::min(object.oldestRead, word.writtenAt);

  Content content{.taint = word.taint, .initialized = (flags & kInitialized) != 0};
  if ((flags & kKnown) != 0 && access.bytes <= sizeof(std::int64_t))
    std::memcpy(&content.bits.emplace(0), &object.bytes[access.offset], access.bytes);
  return content;
}

bool SharedMemory::holds(const Access& access) const {
  const Object& object = objects_[access.object];
  return static_cast<std::size_t>(access.offset) + access.bytes <= object.bytes.size() &&
         (object.flags[access.offset] & kKnown) != 0 &&
         std::memcmp(&object.bytes[access.offset], &*access.value, access.bytes) == 0;
}

void SharedMemory::write(const Access& access, Taint taint, bool initializes) {
  Object& object = reach(access);
  if (access.value) std::memcpy(&object.bytes[access.offset], &*access.value, access.bytes);
  const int flags = (initializes ? kInitialized : 0) | (access.value ? kKnown : 0);
  for (std::uint8_t& byte : llvm::MutableArrayRef(object.flags).slice(access.offset, access.bytes))
    byte = (byte & kInitialized) | flags;
  for (std::int64_t i = access.offset / 4; i * 4 < access.offset + access.bytes; ++i)
    object.words[i] = {access.bytes < 4 ? taint | object.words[i].taint : taint, now_};
}

void SharedMemory::step() {
  for (const std::uint32_t index : touched_) {
    run_.reachedObjects.insert(index);
    const std::uint64_t since = std::exchange(objects_[index].oldestRead, UINT64_MAX);
    for (std::uint32_t other = 0; other < objects_.size(); ++other) {
      if (other != index && objects_[other].usedAt >= since)
        run_.liveTogether.insert(std::minmax(index, other));
    }
  }
  touched_.clear();
  ++now_;
}

}  // namespace smemlint::explore
