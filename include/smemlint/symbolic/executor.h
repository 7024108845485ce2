#pragma once

#include "smemlint/symbolic/host_memory.h"
#include "smemlint/symbolic/lanes.h"
#include "smemlint/symbolic/obligations.h"
#include "smemlint/symbolic/slice.h"

namespace smemlint::symbolic {

/// Executes a slice for one arbitrary thread on all paths at once, and collects proof obligations. For host
/// code, collects its launches.
class SymbolicExecutor {
 public:
  /// How to treat a long loop that doubles or halves a known stride: Summarize models one arbitrary
  /// iteration; Peel unrolls until the stride stops changing, and also unrolls longer counted loops.
  enum class StrideHandling : std::uint8_t { Summarize, Peel };

  SymbolicExecutor(const ProofSlice& slice, const LaunchCase& launch, StrideHandling scaling, Terms& terms,
                   PerThreadValues& lanes, ProofBudget& budget);

  Obligations trace();

  [[nodiscard]] const std::vector<Term>& parameters() const { return parameters_; }
  [[nodiscard]] const std::array<Term, 3>& blockIndex() const { return blockIndex_; }
  /// The launch's grid, bytes and arguments, as far as the case says anything of them.
  [[nodiscard]] const AssumedLaunch& launch() const { return launch_; }
  [[nodiscard]] const std::array<Term, 3>& gridSize() const { return gridSize_; }

 private:
  struct PathState {
    Term guard = kFalse;  ///< The path condition.
    std::vector<Term> variables;
  };
  /// The states of paths that jumped forward, keyed by the scope that they left (kNoPc for a return).
  using Jumps = std::map<Pc, PathState>;

  struct ExecutionState {
    PathState state;
    Jumps jumps;
    Term returned = kFalse;
    BarrierInterval open;          ///< The accesses that may still race with later accesses.
    Term unsynchronized = kFalse;  ///< No barrier yet in the innermost loop's arbitrary iteration.
  };

  struct Checkpoint {
    ExecutionState execution;
    std::size_t phases;
    std::size_t convergence;
    std::size_t assumptions;
    std::size_t inBounds;
    std::size_t launches;
  };

  /// What is known about a loop-carried variable at the start of any iteration.
  struct Invariant {
    std::uint32_t variable;
    Term initial;
    Term step = kNoTerm;      ///< The increment per iteration, if it is fixed.
    std::vector<Term> cycle;  ///< The values taken in turn, if the variable is periodic.
    Range range;              ///< The fallback when there is no step or cycle.
    bool uniform = false;
    bool onData = false;
  };
  using Invariants = std::vector<Invariant>;

  // executor.cpp: control flow and synchronisation
  void enter(const LaunchCase& launch);
  void run(Pc from, Pc to);
  void branch(Pc pc);
  void jump(Pc scope, PathState state);
  void mergeJumps(Pc scope);
  void merge(PathState& into, PathState other, Pc where);
  bool possible(Term condition) { return lanes_.mayHold(condition).any(); }
  void assume(Pc pc);
  void barrier(Pc pc);
  Term requireArrival(Pc pc, Term expected);
  void closePhase(Term when);

  // executor_values.cpp: values and accesses
  Term read(ir::Value value);
  void write(ir::Value value, Term term);
  Term compute(const ir::Instr& instr);
  void assumeNonZero(Term divisor);
  Term builtin(const ir::Instr& instr);
  Term unknown(const ir::Instr& instr);
  Term load(const ir::Instr& instr);
  Term withSignedIndices(Term address);
  void requireNearObjects(const Access& access, llvm::ArrayRef<std::uint32_t> objects);
  void access(Pc pc);
  [[nodiscard]] bool comesFromParameter(Term address) const;
  bool rereadsOwnStore(const Access& read);

  // executor_host.cpp
  bool staysOnHostPath(Pc pc);
  void stepOnHost(Pc pc);
  Term computeOnHost(Pc pc);
  Term loadOnHost(Pc pc);
  void storeOnHost(Pc pc);

  // executor_warps.cpp
  void converge(Pc pc);
  Term exchange(const ir::Instr& instr);

  // executor_loops.cpp
  void loop(Pc start);
  void measureGap(Pc pc);
  bool scalesKnownNumber(const ProofSlice::Loop& shape, const PathState& before);
  void iterate(Pc start);
  void summarize(Pc start, const Checkpoint& entry, const Checkpoint& afterFirst);
  void summarizeUnsynchronized(Pc start, Invariants& invariants);
  void summarizeSynchronized(Pc start, Invariants& invariants);
  void leave(Pc start, ExecutionState before);
  Substitution privatizer(Term since);
  Checkpoint checkpoint() const;
  void restore(const Checkpoint& checkpoint);

  // executor_invariants.cpp
  Invariants findInvariants(Pc start);
  bool probeIteration(Pc start, Invariants& invariants);
  void findCycles(Invariants& invariants, const std::vector<Term>& symbols, const std::vector<Term>& next,
                  Term since);
  Term stepFrom(Term symbol, Term next, Term since);
  Term valueIn(const Invariant& invariant, Term iteration);
  void iterateAnywhere(Pc start, Invariants& invariants);

  const ProofSlice& slice_;
  Dim3 block_;
  StrideHandling scaling_;
  Terms& terms_;
  PerThreadValues& lanes_;
  ProofBudget& budget_;
  AssumedLaunch launch_;
  std::vector<Term> parameters_;
  std::array<Term, 3> gridSize_{};
  std::array<Term, 3> blockIndex_{};
  Term dynamicBytes_ = kNoTerm;
  Term launchMark_;              ///< Symbols with lower numbers are launch inputs.
  Term sharedMemory_ = kNoTerm;  ///< Stands for shared memory's contents; reset when they may change.
  std::vector<Term> registers_;
  std::vector<std::uint64_t> gaps_;  ///< By pc, how far apart a comparison's operands can be.
  HostMemory hostMemory_;
  std::map<std::vector<Term>, Term> queries_;  ///< The results of host queries, by function and operands.
  ExecutionState now_;
  Obligations found_;
  Term passed_ = kTrue;      ///< The guards of host code that every path to the launch has passed.
  unsigned forks_ = 0;       ///< The enclosing loops, and branches that go both ways.
  unsigned summaries_ = 0;   ///< The number of enclosing loops being summarised.
  unsigned widestTeam_ = 0;  ///< Lanes in the widest collective of the innermost summarised loop.
  bool probing_ = false;     ///< Set while finding invariants; accesses are then ignored.
};

}  // namespace smemlint::symbolic
