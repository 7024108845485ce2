#include "thread.h"

#include <algorithm>
#include <cstring>

namespace smemlint::test {
namespace {

using Op = Step::Op;

std::uint32_t apply(char operation, std::uint32_t a, std::uint32_t b) {
  switch (operation) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    case '%': return a % b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case 'r': return a >> b;
    case 'l': return a << b;
    case '<': return a < b ? 1 : 0;
    case '!': return a != b ? 1 : 0;
    case 'D': return static_cast<int>(a) / static_cast<int>(b);
    case 'M': return static_cast<int>(a) % static_cast<int>(b);
    case 'R': return static_cast<int>(a) >> b;
    case 'L': return static_cast<int>(a) < static_cast<int>(b) ? 1 : 0;
    case 'x': return b;
    case 'm': return std::max(a, b);
    default: return a == b ? 1 : 0;
  }
}

}  // namespace

std::uint32_t noise(std::uint32_t place, std::uint32_t seed) {
  // Some seeds give numbers so small that they often coincide, and some fill every byte.
  constexpr std::array kLimits{4U, 130U, 4U, 130U, UINT32_MAX};
  std::uint32_t x = (place + 1) * 0x9e3779b1U + seed * 0x85ebca6bU;
  x = (x ^ (x >> 15)) * 0xc2b2ae35U;
  return (x ^ (x >> 16)) % kLimits.at(seed % kLimits.size());
}

Thread::Thread(const Code& code, const InputTable& inputs, unsigned rank)
    : code_(code), seed_(inputs.seed), slots_(code.slots) {
  slots_[kThreadSlot] = rank;
  slots_[kBlockSizeSlot] = inputs.threads;
  slots_[kBlockSlot] = inputs.block;
  slots_[kArgumentSlot] = inputs.argument;
}

void Thread::access(const Step& step, std::uint8_t* memory) {
  if (step.op != Op::Store) {
    slots_[step.result] = 0;
    std::memcpy(&slots_[step.result], memory, step.bytes);
  }
  if (step.op == Op::Load) return;
  const std::uint32_t value =
      step.op == Op::Atomic ? apply(step.operation, slots_[step.result], slots_[step.b]) : slots_[step.b];
  std::memcpy(memory, &value, step.bytes);
}

const Step& Thread::advance(SharedMemory& shared) {
  for (;;) {
    const Step& step = code_.steps[next_++];
    const std::uint32_t a = slots_[step.a];
    switch (step.op) {
      case Op::Copy: slots_[step.result] = a; break;
      case Op::Binary: slots_[step.result] = apply(step.operation, a, slots_[step.b]); break;
      case Op::Data: slots_[step.result] = noise(a, seed_); break;
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
        if (a >= kSharedAddress) {
          access(step, &shared.at(a - kSharedAddress));
          return step;
        }
        access(step, reinterpret_cast<std::uint8_t*>(slots_.data()) + a);
        break;
      case Op::Jump: next_ = step.target; break;
      case Op::JumpUnless: next_ = a != 0 ? next_ : step.target; break;
      case Op::Repeat: next_ = step.target; return step;
      case Op::Destroy:
        callers_.push_back(next_ - 1);
        next_ = step.target;
        break;
      case Op::Resume:
        next_ = callers_.back() + 1;
        callers_.pop_back();
        break;
      default: return step;
    }
  }
}

}  // namespace smemlint::test
