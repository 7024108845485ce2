#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "kernel.h"

namespace smemlint::test {
namespace {

using Form = Expression::Kind;
using Kind = Statement::Kind;

constexpr unsigned kLanes = 32;

/// Even seeds give numbers so small that they often coincide.
std::uint32_t noise(std::uint32_t place, std::uint32_t seed) {
  std::uint32_t x = (place + 1) * 0x9e3779b1U + seed * 0x85ebca6bU;
  x = (x ^ (x >> 15)) * 0xc2b2ae35U;
  return (x ^ (x >> 16)) % (seed % 2 == 0 ? 4 : 130);
}

struct Thread {
  struct Frame {
    const Statement* owner;
    const Body* body;
    std::size_t next = 0;
  };

  unsigned rank = 0;
  std::vector<Frame> frames;
  std::array<std::uint32_t, kVariables> variables{};
  const Statement* waitsAt = nullptr;
  unsigned warpSyncs = 0;
  bool returned = false;
  std::vector<Frame> returnedAt;  ///< Kept until the next barrier.
};

/// Runs each thread up to its next synchronisation, and compares every access with all since the last
/// barrier.
class Block {
 public:
  Block(const Body& kernel, Inputs inputs) : inputs_(inputs) {
    for (unsigned rank = 0; rank < kThreads; ++rank) threads_.push_back({rank, {{nullptr, &kernel}}});
    for (unsigned byte = 0; byte < memory_.size(); byte += 4) memory_.at(byte) = noise(byte, inputs.seed);
  }

  Behaviour run() {
    for (;;) {
      for (Thread& thread : threads_) {
        while (!raced_ && thread.waitsAt == nullptr && !thread.frames.empty()) step(thread);
      }
      if (raced_) return Behaviour::Faulty;
      if (releaseWarps()) continue;
      const auto waiter = std::ranges::find_if(threads_, &Thread::waitsAt);
      if (waiter == threads_.end()) return leansOnExits_ ? Behaviour::Unspecified : Behaviour::Correct;
      const Statement* barrier = waiter->waitsAt;
      const auto absent = [&](const Thread& thread) {
        return thread.returned ? skippedBarrier(thread, *waiter) : thread.waitsAt != barrier;
      };
      if (std::ranges::any_of(threads_, atWarpSync)) return Behaviour::Unspecified;
      if (std::ranges::any_of(threads_, absent)) return Behaviour::Faulty;
      for (Thread& thread : threads_) thread.waitsAt = nullptr, thread.returnedAt.clear();
      for (auto& touches : history_) touches.clear();
    }
  }

 private:
  struct Touch {
    Kind kind;
    unsigned rank;
    unsigned warpSyncs;
    std::uint8_t value;

    bool operator==(const Touch&) const = default;
  };

  static bool atWarpSync(const Thread& thread) {
    return thread.waitsAt != nullptr && thread.waitsAt->kind == Kind::WarpSync;
  }

  /// Whether a thread went past the barrier at which another waits, and only then returned.
  bool skippedBarrier(const Thread& gone, const Thread& waiter) {
    for (std::size_t depth = 0; depth < std::min(gone.returnedAt.size(), waiter.frames.size()); ++depth) {
      const Thread::Frame& left = gone.returnedAt[depth];
      const Thread::Frame& waits = waiter.frames[depth];
      // In the other arm, or in some iteration of the same loop, it may or may not count as arrived.
      if (left.body != waits.body || (left.owner != nullptr && left.owner->kind == Kind::For)) {
        leansOnExits_ = true;
        return false;
      }
      if (left.next != waits.next) return left.next > waits.next;
    }
    return false;
  }

  bool releaseWarps() {
    bool released = false;
    for (auto first = threads_.begin(); first != threads_.end(); first += kLanes) {
      const auto arrived = [](const Thread& thread) { return atWarpSync(thread) || thread.frames.empty(); };
      if (!std::all_of(first, first + kLanes, arrived) || std::none_of(first, first + kLanes, atWarpSync))
        continue;
      std::for_each(first, first + kLanes, [](Thread& thread) {
        thread.warpSyncs += std::exchange(thread.waitsAt, nullptr) != nullptr ? 1 : 0;
      });
      released = true;
    }
    return released;
  }

  std::uint32_t value(const Thread& thread, const Expression& expression) const {
    switch (expression.kind) {
      case Form::Number: return expression.number;
      case Form::Thread: return thread.rank;
      case Form::Argument: return inputs_.argument;
      case Form::Block: return inputs_.block;
      case Form::Variable: return thread.variables.at(expression.number);
      case Form::Data: return noise(value(thread, expression.operands[0]), inputs_.seed);
      case Form::Binary: break;
    }
    const std::uint32_t a = value(thread, expression.operands[0]);
    const std::uint32_t b = value(thread, expression.operands[1]);
    switch (expression.operation) {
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
      case 'D': return static_cast<int>(a) / static_cast<int>(b);
      case 'M': return static_cast<int>(a) % static_cast<int>(b);
      case 'R': return static_cast<int>(a) >> b;
      case 'L': return static_cast<int>(a) < static_cast<int>(b) ? 1 : 0;
      default: return a == b ? 1 : 0;
    }
  }

  void access(Thread& thread, const Statement& statement) {
    const unsigned offset = value(thread, statement.expressions[0]) % kWords * statement.bytes;
    std::uint32_t bits = 0;
    std::memcpy(&bits, &memory_.at(offset), statement.bytes);
    if (statement.kind == Kind::Load)
      thread.variables.at(statement.variable) = bits;
    else
      bits = value(thread, statement.expressions[1]) + (statement.kind == Kind::Atomic ? bits : 0);
    std::memcpy(&memory_.at(offset), &bits, statement.bytes);
    for (unsigned byte = offset; byte < offset + statement.bytes; ++byte) {
      const Touch mine{statement.kind, thread.rank, thread.warpSyncs,
                       statement.kind == Kind::Store ? memory_.at(byte) : std::uint8_t{}};
      std::vector<Touch>& touches = history_.at(byte);
      const auto ownStore = [&](const Touch& other) {
        return other.kind == Kind::Store && other.rank == mine.rank && other.warpSyncs == mine.warpSyncs;
      };
      // A thread that reads back its own store gets that value, unless another store differs from it.
      if (std::ranges::find(touches, mine) != touches.end() ||
          (mine.kind == Kind::Load && std::ranges::any_of(touches, ownStore)))
        continue;
      for (const Touch& other : touches) {
        const bool ordered = other.rank == mine.rank ||
                             (other.rank / kLanes == mine.rank / kLanes && other.warpSyncs != mine.warpSyncs);
        const bool conflicts = other.kind != mine.kind || other.value != mine.value;
        raced_ |= conflicts && !ordered;
        leansOnExits_ |=
            conflicts && other.rank != mine.rank && threads_[other.rank].warpSyncs == other.warpSyncs;
      }
      touches.push_back(mine);
    }
  }

  void enterLoop(Thread& thread, const Statement& loop, const Expression& counter) const {
    thread.variables.at(loop.variable) = value(thread, counter);
    if (value(thread, loop.expressions[1]) != 0) thread.frames.push_back({&loop, &loop.body});
  }

  /// Leaves all up to the innermost statement of the kind, and returns that; null at the kernel's own level.
  static const Statement* unwind(Thread& thread, Kind kind) {
    for (;;) {
      const Statement* owner = thread.frames.back().owner;
      thread.frames.pop_back();
      if (owner == nullptr || owner->kind == kind) return owner;
    }
  }

  void step(Thread& thread) {
    Thread::Frame& frame = thread.frames.back();
    if (frame.next == frame.body->size()) {
      const Statement* owner = frame.owner;
      thread.frames.pop_back();
      if (owner != nullptr && owner->kind == Kind::For) enterLoop(thread, *owner, owner->expressions[2]);
      return;
    }
    const Statement& statement = (*frame.body)[frame.next++];
    switch (statement.kind) {
      case Kind::Assign:
        thread.variables.at(statement.variable) = value(thread, statement.expressions[0]);
        break;
      case Kind::Barrier:
      case Kind::WarpSync: thread.waitsAt = &statement; break;
      case Kind::If:
        thread.frames.push_back({&statement, value(thread, statement.expressions[0]) != 0
                                                 ? &statement.body
                                                 : &statement.otherwise});
        break;
      case Kind::For: enterLoop(thread, statement, statement.expressions[0]); break;
      case Kind::Call: thread.frames.push_back({&statement, &statement.body}); break;
      case Kind::Break: unwind(thread, Kind::For); break;
      case Kind::Continue: {
        const Statement& loop = *unwind(thread, Kind::For);
        enterLoop(thread, loop, loop.expressions[2]);
        break;
      }
      case Kind::Return:
        thread.returnedAt = thread.frames;
        thread.returned = unwind(thread, Kind::Call) == nullptr;
        break;
      default: access(thread, statement);
    }
  }

  Inputs inputs_;
  std::vector<Thread> threads_;
  std::array<std::uint8_t, kWords * 4> memory_{};
  std::array<std::vector<Touch>, kWords * 4> history_;
  bool raced_ = false;
  bool leansOnExits_ = false;
};

}  // namespace

Behaviour run(const Body& kernel, Inputs inputs) { return Block(kernel, inputs).run(); }

}  // namespace smemlint::test
