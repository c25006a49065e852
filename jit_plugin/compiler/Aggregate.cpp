// An aggregate's statements: finding the row's group, and advancing its states.
#include "Emitter.h"
#include "Groups.h"
#include "Transitions.h"

using namespace llvm;

namespace specjit {
namespace {

bool findsGroups(const Emitter &K, const SpecNode *Aggregate) {
  return spec_contains(K.Spec, OP_FIND_GROUP) ||
         spec_contains(Aggregate, OP_GROUP);
}

/// The Agg node has found the states of a transition kernel's row.
bool isGivenGroups(const Emitter &K) {
  return spec_immediate(K.Spec, IMM_KIND) == KIND_TRANSITION;
}

} // namespace

void emitFindGroup(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  K.deformFor(Statement);
  ArrayRef<const SpecNode *> Columns = children(Statement).drop_front();
  ArrayRef<const SpecNode *> Keys =
      Columns.take_front(spec_immediate(Statement, IMM_COUNT));
  Value *Hash = K.Values.emit(Statement->children[0]).Value;
  for (const SpecNode *Key : Keys)
    K.Values.emit(Key->children[0]);

  AllocaInst *Entry = B.local(B.getPtrTy(), "entry.addr");
  AllocaInst *Cursor = B.localLike("key_cursor", "keys");
  BasicBlock *Miss = B.block("group.miss");
  BasicBlock *Found = B.block("group.found");
  B.CreateStore(B.call("lookup_candidate", {B.binding(Statement), Hash}),
                Entry);
  B.require(B.CreateIsNotNull(B.load(Entry)), Miss, "group.compare",
            Odds::Likely);
  B.call("lookup_open", {Cursor, B.load(Entry)});
  for (auto [Number, Key] : enumerate(Keys)) {
    Operand Value = K.Values.emit(Key->children[0]);
    SmallVector<llvm::Value *, 8> Arguments{Cursor, B.getInt32(Number),
                                            Value.Value, Value.IsNull};
    B.addImmediates(Key, Arguments);
    B.require(B.call("lookup_key_matches", Arguments), Miss, "key.matches",
              Odds::Likely);
  }
  B.CreateBr(Found);

  B.enter(Miss);
  K.Values.conditionally([&] {
    for (auto [Number, Column] : enumerate(Columns)) {
      Operand Value = K.Values.emit(Column->children[0]);
      B.call("lookup_set_column", {B.binding(Statement), B.getInt32(Number),
                                   Value.Value, Value.IsNull});
    }
  });
  B.CreateStore(B.call("lookup_by_server", {B.binding(Statement), Hash}),
                Entry);
  B.require(B.CreateIsNotNull(B.load(Entry)), K.leave(KERNEL_SEND_UP),
            "group.made");
  B.fallInto(Found);
  K.Groups =
      B.call("lookup_states", {B.binding(Statement), B.load(Entry)}, "groups");
}

/// With no keys to find, there is one set of states for the whole run.
void beginAggregate(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  K.States = std::make_unique<Transitions>(K, Statement);
  if (findsGroups(K, Statement))
    return;
  K.Groups = B.call(isGivenGroups(K) ? "current_group" : "plain_states",
                    {B.frame()}, "groups");
  if (!K.Row || !K.States->canStayResident())
    return;
  B.ifElse(B.CreateIsNotNull(K.Groups), "load.states",
           [&] { K.States->loadResident(K.Groups); });
  K.OnExit.emplace_back([&K, &B] {
    B.ifElse(B.CreateIsNotNull(K.Groups), "store.states",
             [&] { K.States->storeResident(K.Groups); });
  });
}

void emitAggregate(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  K.deformFor(Statement);
  if (spec_contains(Statement, OP_GROUP)) {
    K.Groups = emitGroupLookup(B, K.Values, Statement->children[0],
                               B.call("group_table", {B.frame()}, "table"),
                               K.leave(KERNEL_SEND_UP));
    B.call("report_states", {B.frame(), K.Groups});
  } else if (!findsGroups(K, Statement) && !isGivenGroups(K)) {
    B.require(B.CreateIsNotNull(K.Groups), K.leave(KERNEL_SEND_UP),
              "has.states", Odds::Likely);
  }
  K.States->advance(K.Groups, isGivenGroups(K));
}

} // namespace specjit
