#include "Groups.h"

using namespace llvm;

namespace specjit {

Value *emitGroupLookup(Builder &B, Expressions &Values, const SpecNode *Group,
                       Value *Table, BasicBlock *Missed) {
  struct Key {
    Value *Local, *Number, *Length;
  };
  SmallVector<Key> Keys;
  AllocaInst *TagAddr = B.local(B.getInt64Ty(), "tag.addr");
  B.CreateStore(B.getInt64(0), TagAddr);
  for (const SpecNode *Node : children(Group)) {
    Operand Evaluated = Values.emit(Node->children[0]);
    Key K{B.localLike("group_key", "key"), B.getInt32(Keys.size()),
          B.getInt32(spec_immediate(Node, IMM_LENGTH))};
    B.require(B.call("group_key",
                     {K.Local, TagAddr, Evaluated.Value, Evaluated.IsNull,
                      K.Number, K.Length},
                     "cacheable"),
              Values.Failure, "keyed", Odds::Likely);
    Keys.push_back(K);
  }
  Value *Tag = B.load(TagAddr);
  AllocaInst *Position = B.local(B.getInt64Ty(), "position.addr");
  B.CreateStore(B.call("group_position", {Table, Tag}), Position);

  BasicBlock *Probe = B.block("group.probe");
  BasicBlock *Next = B.block("group.next");
  BasicBlock *Miss = B.block("group.miss");
  BasicBlock *Hit = B.block("group.hit");
  B.fallInto(Probe);
  Value *Entry =
      B.call("group_entry", {Table, B.load(Position), B.getInt32(Keys.size())},
             "entry");
  Value *States = B.call("group_entry_states", {Entry}, "groups");
  B.require(B.CreateIsNotNull(States), Miss, "group.taken", Odds::Likely);
  B.require(B.call("group_tag_matches", {Entry, Tag}), Next, "tag.matches",
            Odds::Likely);
  for (const Key &K : Keys)
    B.require(B.call("group_key_matches", {Entry, K.Local, K.Number, K.Length}),
              Next, "key.matches", Odds::Likely);
  B.CreateBr(Hit);

  B.enter(Next);
  B.CreateStore(B.CreateAdd(B.load(Position), B.getInt64(1)), Position);
  B.CreateBr(Probe);

  B.enter(Miss);
  for (const Key &K : Keys)
    B.call("group_miss", {Table, Tag, K.Local, K.Number});
  B.CreateBr(Missed);

  B.enter(Hit);
  return States;
}

} // namespace specjit
