#include "Groups.h"

using namespace llvm;

namespace specjit {

Value *emitGroupLookup(Builder &B, Expressions &Values, const SpecNode *Group,
                       Value *Table, BasicBlock *Missed) {
  AllocaInst *Keys = B.localLike("group_keys", "keys");
  for (auto [Number, Node] : enumerate(children(Group))) {
    Operand Key = Values.emit(Node->children[0]);
    B.require(B.call("group_key",
                     {Table, Keys, Key.Value, Key.IsNull, B.getInt32(Number),
                      B.getInt32(spec_immediate(Node, IMM_LENGTH))},
                     "cacheable"),
              Values.Failure, "keyed", Odds::Likely);
  }
  Value *States = B.call("group_find",
                         {Table, Keys, B.getInt32(Group->nchildren)}, "groups");
  B.require(B.CreateIsNotNull(States), Missed, "group.hit", Odds::Likely);
  return States;
}

} // namespace specjit
