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

/// Tries the row's hint, then the server's hash, and then the server itself.
class GroupFinder {
public:
  GroupFinder(Emitter &K, const SpecNode *Statement)
      : K(K), B(K.B), Statement(Statement),
        Columns(children(Statement).drop_front()),
        Keys(Columns.take_front(spec_immediate(Statement, IMM_COUNT))),
        States(B.local(B.getPtrTy(), "groups.addr")),
        Hint(B.localLike("hint_keys", "hint")),
        Cursor(B.localLike("key_cursor", "keys")),
        Found(B.block("group.found")) {}

  Value *emit() {
    K.deformFor(Statement);
    for (const SpecNode *Key : Keys)
      K.Values.emit(Key->children[0]);
    tryHint();
    K.Values.conditionally([&] { askServer(tryHash()); });
    B.enter(Found);
    return B.load(States);
  }

private:
  Value *call(StringRef Template, SmallVector<Value *, 4> Arguments) {
    Arguments.insert(Arguments.begin(), B.binding(Statement));
    return B.call(Template, Arguments);
  }

  Value *callWithKey(StringRef Template, SmallVector<Value *, 8> Arguments,
                     const SpecNode *Key) {
    Operand Value = K.Values.emit(Key->children[0]);
    Arguments.append({Value.Value, Value.IsNull});
    B.addImmediates(Key, Arguments);
    return B.call(Template, Arguments);
  }

  void requireKeys(Value *Tuple, BasicBlock *Otherwise) {
    B.call("lookup_open", {Cursor, Tuple});
    for (auto [Number, Key] : enumerate(Keys))
      B.require(
          callWithKey("lookup_key_matches", {Cursor, B.getInt32(Number)}, Key),
          Otherwise, "key.matches", Odds::Likely);
  }

  void finish(Value *Group) {
    B.CreateStore(Group, States);
    B.CreateBr(Found);
  }

  void tryHint() {
    BasicBlock *Unhinted = B.block("group.hash");
    B.require(call("hint_begin", {Hint}), Unhinted, "group.hint", Odds::Likely);
    for (const SpecNode *Key : Keys)
      callWithKey("hint_add_key", {Hint}, Key);
    B.require(call("hint_fits", {Hint}), Unhinted, "hint.fits", Odds::Likely);
    B.ifElse(B.call("hint_is_inexact", {Hint}), "hint.compare",
             [&] { requireKeys(B.call("hint_keys", {Hint}), Unhinted); });
    finish(B.call("hint_states", {Hint}));
    B.enter(Unhinted);
  }

  Value *tryHash() {
    BasicBlock *Miss = B.block("group.miss");
    Value *Hash = K.Values.emit(Statement->children[0]).Value;
    Value *Entry = call("lookup_candidate", {Hash});
    B.require(B.CreateIsNotNull(Entry), Miss, "group.compare", Odds::Likely);
    Value *Tuple = B.call("entry_keys", {Entry});
    requireKeys(Tuple, Miss);
    Value *Group = call("lookup_states", {Entry});
    call("hint_leave", {Hint, Tuple, Group});
    finish(Group);
    B.enter(Miss);
    return Hash;
  }

  void askServer(Value *Hash) {
    for (auto [Number, Column] : enumerate(Columns)) {
      Operand Value = K.Values.emit(Column->children[0]);
      call("lookup_set_column",
           {B.getInt32(Number), Value.Value, Value.IsNull});
    }
    Value *Entry = call("lookup_by_server", {Hash});
    B.require(B.CreateIsNotNull(Entry), K.leave(KERNEL_SEND_UP), "group.made");
    finish(call("lookup_states", {Entry}));
  }

  Emitter &K;
  Builder &B;
  const SpecNode *Statement;
  ArrayRef<const SpecNode *> Columns, Keys;
  AllocaInst *States, *Hint, *Cursor;
  BasicBlock *Found;
};

} // namespace

void emitFindGroup(Emitter &K, const SpecNode *Statement) {
  K.Groups = GroupFinder(K, Statement).emit();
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
