#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "comparison.h"

/// Random kernels of several blocks on global memory, and an oracle that applies PTX's order to the letter.
namespace smemlint::test {
namespace {

constexpr int kLanes = 32;
constexpr int kAll = -1;

/// The element `thread * t + block * b + offset`, wrapped around the threads of the grid.
struct Index {
  int thread = 0;
  int block = 0;
  int offset = 0;
};

struct Statement {
  enum class Kind : std::uint8_t {
    Read,
    Write,
    WriteConstant,
    Atomic,
    BlockAtomic,
    SyncWarp,
    Barrier,
    GridBarrier,
    Fence,
    BlockFence,
    Signal,
    Wait
  };

  Kind kind = Kind::Read;
  int thread = kAll;  ///< The only one that runs it.
  int block = kAll;
  int array = 0;  ///< Or the flag.
  Index index;
};
using Kind = Statement::Kind;

/// A signal always stands before its wait, so running all threads statement by statement is a valid schedule.
struct Kernel {
  std::string name;
  int blocks = 0;
  int threads = 0;
  std::vector<Statement> body;
};

class Generator {
 public:
  Generator(Random& random, std::string name)
      : random_(random), kernel_{std::move(name), 1 + below(3), std::array{2, 33, 64}.at(below(3))} {}

  Kernel run() && {
    for (int steps = 1 + below(3); steps > 0; --steps) {
      if (below(3) == 0) {
        handOver();
        continue;
      }
      const int array = below(2);
      add(access(array));
      if (below(5) != 0) add({static_cast<Kind>(static_cast<int>(Kind::SyncWarp) + below(3))});
      add(access(array));
    }
    return std::move(kernel_);
  }

 private:
  int below(int limit) { return static_cast<int>(random_.below(limit)); }
  void add(Statement statement) { kernel_.body.push_back(statement); }

  Statement access(int array) {
    Statement statement{.kind = static_cast<Kind>(below(5)), .array = array, .index = {1, kernel_.threads}};
    if (below(4) == 0) statement.index.offset = std::array{1, kLanes, kernel_.threads}.at(below(3));
    if (below(8) == 0) statement.index = {below(2), below(2), below(2)};
    if (below(6) == 0) statement.thread = below(kernel_.threads);
    if (below(6) == 0) statement.block = below(kernel_.blocks);
    return statement;
  }

  /// One thread passes on its own access, or its block's. Each fence may be missing or narrow.
  void handOver() {
    const int flag = static_cast<int>(kernel_.body.size());
    for (const Kind side : {Kind::Signal, Kind::Wait}) {
      const int thread = side == Kind::Signal ? 0 : kernel_.threads - 1;
      const int block = below(kernel_.blocks);
      const bool forBlock = below(2) == 0;
      std::vector<Statement> steps{
          {static_cast<Kind>(below(2)), forBlock ? 1 : thread, block, 2, {.offset = flag}}};
      if (forBlock && below(6) != 0) steps.push_back({Kind::Barrier});
      if (below(8) != 0) steps.push_back({below(6) != 0 ? Kind::Fence : Kind::BlockFence, thread, block});
      steps.push_back({side, thread, block, flag});
      if (side == Kind::Wait) std::ranges::reverse(steps);
      kernel_.body.insert(kernel_.body.end(), steps.begin(), steps.end());
    }
  }

  Random& random_;
  Kernel kernel_;
};

std::string print(const Kernel& kernel) {
  std::string body;
  for (const Statement& s : kernel.body) {
    const std::string element = fmt::format("a{}[({} * t + {} * b + {}) % {}]", s.array, s.index.thread,
                                            s.index.block, s.index.offset, kernel.blocks * kernel.threads);
    const std::array texts{fmt::format("sum += {};", element),
                           fmt::format("{} = {} + b * 100 + t;", element, 1000 * body.size() + 1000),
                           fmt::format("{} = -1;", element),
                           fmt::format("atomicAdd(&{}, 1);", element),
                           fmt::format("atomicAdd_block(&{}, 1);", element),
                           std::string("__syncwarp();"),
                           std::string("__syncthreads();"),
                           std::string("cooperative_groups::this_grid().sync();"),
                           std::string("__threadfence();"),
                           std::string("__threadfence_block();"),
                           fmt::format("atomicExch(&flags[{}], 1);", s.array),
                           fmt::format("while (atomicAdd(&flags[{}], 0) == 0) {{}}", s.array)};
    if (s.thread != kAll) body += fmt::format("if (t == {}) ", s.thread);
    if (s.block != kAll) body += fmt::format("if (b == {}) ", s.block);
    body += texts.at(static_cast<std::size_t>(s.kind)) + '\n';
  }
  return fmt::format(
      "#include <cooperative_groups.h>\n__global__ void {0}(int* a0, int* a1, int* a2, int* flags, int* out) "
      "{{\n"
      "const int t = threadIdx.x, b = blockIdx.x;\nint sum = 0;\n{1}out[b * {3} + t] = sum;\n}}\n"
      "void run_{0}(int* a0, int* a1, int* a2, int* flags, int* out) {{ {0}<<<{2}, {3}>>>(a0, a1, a2, flags, "
      "out); }}\n",
      kernel.name, body, kernel.blocks, kernel.threads);
}

/// Keeps, for each thread, the last statement of every other that happens before its next.
class Oracle {
 public:
  explicit Oracle(const Kernel& kernel)
      : kernel_(kernel), count_(kernel.blocks * kernel.threads), threads_(count_, {Clock(count_)}) {}

  bool findsRace() {
    for (const Statement& statement : kernel_.body) {
      ++now_;
      for (int id = 0; id < count_; ++id) threads_[id].past[id] = now_;
      for (int id = 0; id < count_; ++id) {
        const bool runs = (statement.thread == kAll || statement.thread == id % kernel_.threads) &&
                          (statement.block == kAll || statement.block == blockOf(id));
        if (runs && !step(statement, id)) return true;
      }
    }
    return false;
  }

 private:
  using Clock = std::vector<int>;

  /// What the latest fence of any scope, and the latest of the device's, stood after.
  struct Release {
    int block = 0;
    Clock narrow;
    Clock wide;
  };
  struct Thread {
    Clock past;
    Release fenced;
    std::vector<Release> read;
  };
  struct Touch {
    Kind kind;
    int id;
    int when;
  };

  [[nodiscard]] int blockOf(int id) const { return id / kernel_.threads; }

  static void join(Clock& into, const Clock& from) {
    for (std::size_t id = 0; id < from.size(); ++id) into[id] = std::max(into[id], from[id]);
  }

  /// Returns false at a race.
  bool step(const Statement& statement, int id) {
    Thread& thread = threads_[id];
    switch (statement.kind) {
      case Kind::SyncWarp:
      case Kind::Barrier:
      case Kind::GridBarrier: meet(statement.kind, id); break;
      case Kind::Fence:
      case Kind::BlockFence: fence(statement.kind == Kind::Fence, id); break;
      case Kind::Signal: flags_[statement.array] = thread.fenced; break;
      case Kind::Wait: thread.read.push_back(flags_.at(statement.array)); break;
      default: return touch(statement, id);
    }
    return true;
  }

  void meet(Kind kind, int id) {
    for (int other = 0; other < count_; ++other) {
      const bool sameWarp = other % kernel_.threads / kLanes == id % kernel_.threads / kLanes;
      if (kind == Kind::GridBarrier || (blockOf(other) == blockOf(id) && (kind == Kind::Barrier || sameWarp)))
        join(threads_[id].past, threads_[other].past);
    }
  }

  void fence(bool wide, int id) {
    Thread& thread = threads_[id];
    for (const Release& signal : thread.read) {
      if (signal.block == blockOf(id)) join(thread.past, signal.narrow);
      if (wide) join(thread.past, signal.wide);
    }
    thread.fenced = {blockOf(id), thread.past, wide ? thread.past : thread.fenced.wide};
  }

  bool touch(const Statement& statement, int id) {
    const auto [thread, block, offset] = statement.index;
    const Kind kind = statement.kind;
    std::vector<Touch>& history = history_[{
        statement.array, (thread * (id % kernel_.threads) + block * blockOf(id) + offset) % count_}];
    const auto races = [&](const Touch& earlier) {
      const bool atomics = kind >= Kind::Atomic && earlier.kind >= Kind::Atomic;
      const bool agree = (kind == earlier.kind && kind != Kind::Write && kind != Kind::BlockAtomic) ||
                         (atomics && blockOf(id) == blockOf(earlier.id));
      return !agree && threads_[id].past[earlier.id] < earlier.when;
    };
    if (std::ranges::any_of(history, races)) return false;
    history.push_back({kind, id, now_});
    return true;
  }

  const Kernel& kernel_;
  int count_;
  int now_ = 0;
  std::vector<Thread> threads_;
  std::map<int, Release> flags_;
  std::map<std::pair<int, int>, std::vector<Touch>> history_;
};

TEST_CASE("no random grid that is free of races on global memory has a witness") {
  const auto generate = [](Random& random, std::string name) {
    return Generator(random, std::move(name)).run();
  };
  const Tally tally = compareWithOracle<Kernel>(
      generate, print, [](const Kernel& kernel, const Answer&) { return Oracle(kernel).findsRace(); },
      Memory::Global);
  CHECK(tally.witnessed > tally.faulty * 9 / 10);
}

}  // namespace
}  // namespace smemlint::test
