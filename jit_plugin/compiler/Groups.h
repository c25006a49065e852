// Looking a row's group up in a table of groups.
#ifndef SPECJIT_COMPILER_GROUPS_H
#define SPECJIT_COMPILER_GROUPS_H

#include "Expressions.h"

namespace specjit {

/// Evaluates the keys of \p Group and returns the states. Goes to \p Missed if
/// they are not cached, and to the expressions' failure block if they cannot
/// be.
llvm::Value *emitGroupLookup(Builder &B, Expressions &Values,
                             const SpecNode *Group, llvm::Value *Table,
                             llvm::BasicBlock *Missed);

} // namespace specjit

#endif
