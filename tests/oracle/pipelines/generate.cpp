#include "pipeline.h"

namespace smemlint::test::pipelines {
namespace {

using enum Step::Kind;

/// The first warp fills stages that all others, or those of the other block, use.
class Generator {
 public:
  Generator(Random& random, std::string name) : random_(random), pipeline_{.name = std::move(name)} {}

  Pipeline run() {
    pipeline_.blocks = chance(3) ? 2 : 1;
    pipeline_.warpsPerBlock = (pipeline_.blocks == 1 ? 2 : 1) + below(2);
    pipeline_.meetsAtEnd = pipeline_.blocks > 1;
    pipeline_.warps.resize(static_cast<std::size_t>(pipeline_.blocks) * pipeline_.warpsPerBlock);
    home_ = pipeline_.blocks - 1;
    firstConsumer_ = home_ == 0 ? 1 : pipeline_.warpsPerBlock;
    stages_ = 1 + below(2);
    turns_ = 1 + below(4);
    const int consumers = static_cast<int>(pipeline_.warps.size()) - firstConsumer_;
    pipeline_.arrivals = {1, 1, consumers, consumers};
    home_ == 0 && chance(3) ? addNamedRing(consumers + 1) : addRing();
    for (int changes = below(3); changes > 0; --changes) change();
    return std::move(pipeline_);
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(random_.below(limit)); }
  bool chance(std::size_t oneIn) { return random_.below(oneIn) == 0; }

  void addUse(std::vector<Step>& warp, int stage, bool asynchronous) const {
    warp.push_back({.kind = asynchronous ? Store : Read, .slot = stage, .block = home_});
    if (asynchronous) warp.push_back({.kind = AwaitStores, .block = home_});
  }

  /// Barriers 0 and 1 say that a stage is full, 2 and 3 that it is empty.
  void addRing() {
    const int filling = below(3);
    const bool asynchronous = chance(4);
    const bool skipsFirstLap = chance(2);
    std::vector<Step>& producer = pipeline_.warps.front();
    for (int turn = 0; turn < turns_; ++turn) {
      const int stage = turn % stages_;
      const int parity = turn / stages_ % 2;
      if (turn >= stages_ || !skipsFirstLap)
        producer.push_back({.kind = Wait, .barrier = 2 + stage, .number = parity ^ 1});
      producer.push_back({filling == 0 ? Write : Load, stage, stage, 0, home_});
      producer.push_back({filling == 0 ? Arrive : Expect, stage, stage, 1, home_});
      if (filling == 2) std::iter_swap(producer.end() - 1, producer.end() - 2);
      for (std::size_t warp = firstConsumer_; warp < pipeline_.warps.size(); ++warp) {
        pipeline_.warps[warp].push_back({Wait, stage, stage, parity, home_});
        addUse(pipeline_.warps[warp], stage, asynchronous);
        pipeline_.warps[warp].push_back({.kind = Arrive, .barrier = 2 + stage});
      }
    }
  }

  void addNamedRing(int warps) {
    for (int turn = 0; turn < turns_; ++turn) {
      const int stage = turn % stages_;
      std::vector<Step>& producer = pipeline_.warps.front();
      if (turn >= stages_) producer.push_back({.kind = NamedSync, .barrier = 2 + stage, .number = warps});
      producer.push_back({.kind = Write, .slot = stage});
      producer.push_back({.kind = NamedArrive, .barrier = stage, .number = warps});
      for (std::size_t warp = 1; warp < pipeline_.warps.size(); ++warp) {
        pipeline_.warps[warp].push_back({.kind = NamedSync, .barrier = stage, .number = warps});
        addUse(pipeline_.warps[warp], stage, false);
        if (turn + stages_ < turns_)
          pipeline_.warps[warp].push_back({.kind = NamedArrive, .barrier = 2 + stage, .number = warps});
      }
    }
  }

  void change() {
    std::vector<Step>& warp = pipeline_.warps[below(pipeline_.warps.size())];
    if (warp.empty()) return;
    const auto step = warp.begin() + below(warp.size());
    const bool named = step->kind == NamedSync || step->kind == NamedArrive;
    switch (below(10)) {
      case 0:
      case 1: warp.erase(step); break;
      case 2: warp.insert(step, Step(*step)); break;
      case 3: std::iter_swap(step, step + 1 != warp.end() ? step + 1 : warp.begin()); break;
      case 4: step->slot = below(kSlots); break;
      case 5: step->barrier = below(kBarriers); break;
      case 6: step->number = named ? 2 + below(2) : step->kind == Expect ? below(3) : step->number ^ 1; break;
      case 7: pipeline_.arrivals.at(below(kBarriers)) = 1 + below(3); break;
      case 8: (chance(2) ? pipeline_.meetsAtStart : pipeline_.meetsAtEnd) = false; break;
      default:
        if (named) step->kind = step->kind == NamedSync ? NamedArrive : NamedSync;
        if (step->kind == Read) step->kind = Write;
    }
  }

  Random& random_;
  Pipeline pipeline_;
  int home_ = 0;  ///< The block that holds the stages.
  int firstConsumer_ = 1;
  int stages_ = 1;
  int turns_ = 1;
};

}  // namespace

Pipeline randomPipeline(Random& random, std::string name) { return Generator(random, std::move(name)).run(); }

}  // namespace smemlint::test::pipelines
