#pragma once

#include <map>

#include "smemlint/facts/proof.h"
#include "smemlint/symbolic/lanes.h"
#include "smemlint/symbolic/obligations.h"
#include "smemlint/symbolic/slice.h"

namespace smemlint::symbolic {

/// Runs a slice for one arbitrary thread, down all paths at once, and collects what a proof must show.
class SymbolicExecutor {
 public:
  /// What to do with a long loop that doubles or halves a known number. Peeling runs it until that settles.
  enum class Scaling : std::uint8_t { Summarize, Peel };

  SymbolicExecutor(const Slice& slice, const facts::LaunchCase& launch, Scaling scaling, Terms& terms,
                   PerThreadValues& lanes, Budget& budget);

  Obligations trace();

  [[nodiscard]] const std::vector<Term>& parameters() const { return parameters_; }
  [[nodiscard]] const std::array<Term, 3>& blockIndex() const { return blockIndex_; }

 private:
  struct State {
    Term guard = kFalse;  ///< The thread is on this path.
    std::vector<Term> variables;
  };
  /// The paths that have jumped ahead, by the scope that they left; kNoPc for the kernel.
  using Jumps = std::map<Pc, State>;

  /// Everything that running code changes.
  struct Progress {
    State state;
    Jumps jumps;
    Term returned = kFalse;
    Phase open;                    ///< The accesses that later ones may still clash with.
    Term unsynchronized = kFalse;  ///< No barrier was passed since the innermost summary began its iteration.
  };

  struct Checkpoint {
    Progress progress;
    std::size_t phases;
    std::size_t convergence;
    std::size_t assumptions;
  };

  /// What is known of a carried variable at the start of any iteration.
  struct Invariant {
    std::uint32_t variable;
    Term initial;
    Term step = kNoTerm;      ///< It grows by this much each time,
    std::vector<Term> cycle;  ///< or takes these values in turn,
    Range range;              ///< or just stays in a range.
    bool uniform = false;
  };
  using Invariants = std::vector<Invariant>;

  // tracer.cpp: control flow and synchronisation
  void run(Pc from, Pc to);
  void branch(Pc pc);
  void jump(Pc scope, State state);
  void land(Pc scope);
  void merge(State& into, State other, Pc where);
  bool possible(Term condition) { return lanes_.mayHold(condition).any(); }
  void assume(Pc pc);
  void narrowBy(Term assumption);
  void barrier(Pc pc);
  Term meet(Pc pc, Term expected);
  void closePhase(Term when);

  // tracer_values.cpp: values and accesses
  Term read(ir::Value value);
  void write(ir::Value value, Term term);
  Term compute(const ir::Instr& instr);
  Term builtin(const ir::Instr& instr);
  Term unknown(const ir::Instr& instr);
  Term load(const ir::Instr& instr);
  Term withSignedIndices(Term address);
  void requireNearObjects(const Access& access, llvm::ArrayRef<std::uint32_t> objects);
  void access(Pc pc);
  [[nodiscard]] bool comesFromParameter(Term address) const;
  bool rereadsOwnStore(const Access& read);

  // tracer_warps.cpp
  void converge(Pc pc);
  Term exchange(const ir::Instr& instr);

  // tracer_loops.cpp
  void loop(Pc start);
  void measureGap(Pc pc);
  bool scalesKnownNumber(const Slice::Loop& shape, const State& before);
  void iterate(Pc start);
  void summarize(Pc start, const Checkpoint& entry, const Checkpoint& afterFirst);
  void summarizeUnsynchronized(Pc start, Invariants& invariants);
  void summarizeSynchronized(Pc start, Invariants& invariants);
  void leave(Pc start, Progress before);
  Substitution privatizer(Term since);
  Checkpoint checkpoint() const;
  void restore(const Checkpoint& checkpoint);

  // tracer_invariants.cpp
  Invariants findInvariants(Pc start);
  bool probeIteration(Pc start, Invariants& invariants);
  void findCycles(Invariants& invariants, const std::vector<Term>& symbols, const std::vector<Term>& next,
                  Term since);
  Term stepFrom(Term symbol, Term next, Term since);
  Term valueIn(const Invariant& invariant, Term iteration);
  void iterateAnywhere(Pc start, Invariants& invariants);

  const Slice& slice_;
  Dim3 block_;
  Scaling scaling_;
  Terms& terms_;
  PerThreadValues& lanes_;
  Budget& budget_;
  std::vector<Term> parameters_;
  std::array<Term, 3> gridSize_{};
  std::array<Term, 3> blockIndex_{};
  Term dynamicBytes_;
  Term launchMark_;  ///< Symbols below this are inputs of the launch.
  Term sharedMemory_ =
      kNoTerm;  ///< Stands for its contents, until the next store, synchronisation or iteration.
  std::vector<Term> registers_;
  std::vector<std::uint64_t> gaps_;  ///< By comparison: how far apart its operands could be when it last ran.
  Progress now_;
  Obligations found_;
  unsigned summaries_ = 0;   ///< How many loops around the current place are in an arbitrary iteration.
  unsigned widestTeam_ = 0;  ///< Of the warp collectives in the innermost of those loops.
  bool probing_ = false;     ///< Only the variables matter.
};

}  // namespace smemlint::symbolic
