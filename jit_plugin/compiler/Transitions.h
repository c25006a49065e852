// Code for the transitions of an "aggregate" statement.
#ifndef SPECJIT_COMPILER_TRANSITIONS_H
#define SPECJIT_COMPILER_TRANSITIONS_H

#include "Emitter.h"

namespace specjit {

class Transitions {
public:
  Transitions(Emitter &K, const SpecNode *Aggregate);

  /// Advances every state of the row's group, in each grouping set.
  void advance(llvm::Value *Groups);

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

  void advanceOrCallEach(llvm::Value *Groups);
  void advanceOrCallRest(llvm::Value *Groups);
  void emitOne(const Transition &T, llvm::Value *Groups);
  void emitStep(const Transition &T, llvm::Value *Groups);
  void update(const Transition &T, llvm::Value *Groups,
              llvm::ArrayRef<Operand> Operands, llvm::BasicBlock *Failure);
  void updateEachSet(const Transition &T, llvm::ArrayRef<Operand> Operands);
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
