// Code for the transitions of an "aggregate" statement.
#ifndef SPECJIT_COMPILER_TRANSITIONS_H
#define SPECJIT_COMPILER_TRANSITIONS_H

#include "Emitter.h"

namespace specjit {

class Transitions {
public:
  Transitions(Emitter &K, const SpecNode *Aggregate);

  /// Advances every state of a group. If \p MayBeNull, a null \p Groups stands
  /// for a spilled row, whose arguments the server still evaluates.
  void advance(llvm::Value *Groups, bool MayBeNull);

  /// Can one group's states stay in registers from row to row? Not if anything
  /// else may touch them, or if they may point into a row's own memory.
  bool canStayResident() const;
  /// Between these two, advance() leaves the server's states alone.
  void loadResident(llvm::Value *Groups);
  void storeResident(llvm::Value *Groups);

private:
  struct Transition {
    int Number;
    const SpecNode *Filter;
    const SpecNode *Step;
    llvm::AllocaInst *State;
  };

  void advanceOrCallEach(llvm::Value *Groups, bool MayBeNull);
  void advanceOrCallRest(llvm::Value *Groups, bool MayBeNull);
  void emitOne(const Transition &T, llvm::Value *Groups, bool MayBeNull);
  void emitStep(const Transition &T, llvm::Value *Groups, bool MayBeNull);
  llvm::Value *callPart(const Transition &T, llvm::StringRef Part,
                        llvm::SmallVector<llvm::Value *, 8> Arguments);
  void load(const Transition &T, llvm::Value *Groups);
  void store(const Transition &T, llvm::Value *Groups);

  Emitter &K;
  Builder &B;
  Expressions &Values;
  const SpecNode *Aggregate;
  std::vector<Transition> All;
  bool Resident = false;
};

} // namespace specjit

#endif
