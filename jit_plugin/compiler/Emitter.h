// What the emitters of a kernel's statements share.
//
// A kernel is a list of statements, run for one row or for each row of a page.
// Each kind of statement has an emitter, which knows nothing of its neighbours:
// it goes on in the current block, or leaves the row by a branch to Rejected.
// One that opens a loop, as a probe does, points Rejected at its next round.
//
// Blocks and values are named so that the IR can be read, and assembly keeps
// the blocks' names as comments. LLVM adds digits to keep names apart.
//
//   %scan2, %outer1       a column of that input
//   %binding1             a binding
//   @specjit_...          if only declared, a function of the library's: a slow
//                         path, or in a quick kernel a long template
//   row, row.body,        the loop over a page
//     row.next
//   dense, not.dense      a tuple with no NULLs, and any other
//   present2              its column 2 is not NULL
//   not.expected.slot,    the server deforms this slot
//     not.from.tuple
//   passed, as.expected   after a "require", and after an "expect"
//   contends, lost        after a "contend"
//   NAME.notnull          template NAME has no NULL operand
//   after.NAME            it has not failed
//   ahead.row,            the pass over a page's keys that prefetches from a
//     ahead.prefetch      table
//   sieve, sieve.kept,    the test against a join's Bloom filter
//     sieve.dropped
//   this.batch,           after a "defer"
//     later.batch
//   probe.candidate,      a probe's loop over a bucket
//     probe.next
//   probe.joined          what follows a match
//   group.compare         the test of a likely group's keys
//   group.miss            the library's search, if the kernel's has missed
//   group.found           what follows either
//   set, each.set         the loops over grouping sets: to find a row's groups,
//                         and to advance one transition
//   load.states,          around a page's loop, when states stay in registers
//     store.states
//   rejected, done,       the ways out, one for each KernelStatus
//     hand.back, replay,
//     send.up
//   finish                the one exit, to which they all lead
#ifndef SPECJIT_COMPILER_EMITTER_H
#define SPECJIT_COMPILER_EMITTER_H

#include "Expressions.h"
#include "ir_templates/status.h"

#include <functional>

namespace specjit {

class Transitions;

class Emitter {
public:
  Emitter(Builder &B, const SpecNode *Spec);
  ~Emitter();

  void emitKernel();
  void emit(const SpecNode *Statement);

  /// Deforms what \p Node reads, apart from the input \p Except.
  void deformFor(const SpecNode *Node, int Except = -1);
  /// A block that leaves the kernel with a status.
  llvm::BasicBlock *leave(KernelStatus Status);
  /// Counts a row. Counts are undone if the server is given the row after all.
  void count(int Tally);
  /// A count since the kernel was entered, with and without the current row's.
  llvm::Value *counted(int Tally) { return B.load(Counts.at(Tally).Current); }
  llvm::Value *committed(int Tally) {
    return B.load(Counts.at(Tally).Committed);
  }
  /// Makes the counts of the current row final.
  void commit();
  /// Lets the library see which row of a page the kernel is on.
  void showRow();

  Builder &B;
  const SpecNode *const Spec;
  Inputs Sources;
  Expressions Values;
  llvm::BasicBlock *Rejected = nullptr;
  /// Code that every way out of the kernel runs.
  llvm::SmallVector<std::function<void()>> OnExit;

  // Only for a page.
  llvm::AllocaInst *Rows = nullptr;
  llvm::AllocaInst *Row = nullptr;

  // Only for an aggregate: the states of the row's group, once it is found.
  std::unique_ptr<Transitions> States;
  llvm::Value *Groups = nullptr;
  /// With several grouping sets, the frame has the states of each instead.
  int Sets = 1;
  /// Then the states are null. The server still evaluates such a row's
  /// arguments.
  bool MaySpill = false;

private:
  struct Count {
    llvm::AllocaInst *Current, *Committed;
  };

  void openCounts();
  void beginPage();
  void beginRow();
  void emitExits();

  llvm::ArrayRef<const SpecNode *> Statements;
  std::map<int, llvm::BasicBlock *> Exits;
  std::map<int, Count> Counts;
};

/// How one kind of statement is emitted. statements.def lists them.
using EmitFunction = void(Emitter &K, const SpecNode *Statement);

#define STATEMENT(Op, Before, Emit) EmitFunction Before, Emit;
#include "statements.def"
#undef STATEMENT

} // namespace specjit

#endif
