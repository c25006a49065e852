// An aggregate's statements: finding the row's group, and advancing its states.
// A kernel tests one likely group inline, and calls the library for any other.
#include "Emitter.h"
#include "Transitions.h"

using namespace llvm;

namespace specjit {
namespace {

bool findsGroups(const Emitter &K) {
  return spec_contains(K.Spec, OP_FIND_GROUP);
}

/// The Agg node has found the states of a transition kernel's row.
bool isGivenGroups(const Emitter &K) {
  return spec_immediate(K.Spec, IMM_KIND) == KIND_TRANSITION;
}

/// Searches the table, in each grouping set. A miss goes to the library, or
/// sends the row up if the statement makes no groups.
class GroupFinder {
public:
  GroupFinder(Emitter &K, const SpecNode *Statement)
      : K(K), B(K.B), Statement(Statement),
        Columns(children(Statement).drop_front()),
        Keys(Columns.take_front(spec_immediate(Statement, IMM_COUNT))),
        Cursor(B.localLike("key_cursor", "keys")) {}

  void emit() {
    K.deformFor(Statement);
    K.Sets = spec_immediate(Statement, IMM_SETS);
    K.MaySpill = spec_immediate(Statement, IMM_MAKES);
    for (const SpecNode *Key : Keys)
      K.Values.emit(Key->children[0]);
    if (K.Sets > 1) {
      K.Values.conditionally([&] { searchEachSet(); });
      return;
    }
    K.Groups = search();
    if (spec_contains(K.Spec, OP_member_repeats))
      call("set_keep", {B.getInt32(0), K.Groups});
  }

private:
  Value *call(StringRef Template, SmallVector<Value *, 4> Arguments) {
    Arguments.insert(Arguments.begin(), B.binding(Statement));
    return B.call(Template, Arguments);
  }

  void searchEachSet() {
    AllocaInst *Set = B.local(B.getInt32Ty(), "set.addr");
    BasicBlock *Head = B.block("set");
    BasicBlock *Done = B.block("sets.done");
    B.CreateStore(call("sets_begin", {}), Set);
    B.fallInto(Head);
    B.require(call("set_enter", {B.load(Set)}), Done, "set.search");
    Value *States = search();
    call("set_keep", {B.load(Set), States});
    B.CreateStore(B.CreateNSWAdd(B.load(Set), B.getInt32(1)), Set);
    B.CreateBr(Head);
    B.enter(Done);
    K.Groups = ConstantPointerNull::get(B.getPtrTy());
  }

  void requireKeys(Value *Group, BasicBlock *Otherwise) {
    if (K.Sets > 1)
      B.require(call("group_is_in_set", {Group}), Otherwise, "set.matches",
                Odds::Likely);
    B.call("group_open", {Cursor, Group});
    for (auto [Number, Key] : enumerate(Keys)) {
      Operand Sought = K.Values.emit(Key->children[0]);
      if (K.Sets > 1)
        Sought.IsNull =
            B.either(Sought.IsNull,
                     B.CreateNot(call("key_is_in_set", {B.getInt32(Number)})));
      SmallVector<Value *, 8> Arguments{Cursor, B.getInt32(Number),
                                        Sought.Value, Sought.IsNull};
      B.addImmediates(Key, Arguments);
      B.require(B.call("group_key_matches", Arguments), Otherwise,
                "key.matches", Odds::Likely);
    }
  }

  Value *search() {
    BasicBlock *Miss =
        K.MaySpill ? B.block("group.miss") : K.leave(KERNEL_SEND_UP);
    Value *Hash = K.Values.emit(Statement->children[0]).Value;
    Value *Slot = call("group_slot", {Hash});
    Value *Group = B.call("group_candidate", {Slot}, "group");
    B.require(B.CreateIsNotNull(Group), Miss, "group.compare", Odds::Likely);
    requireKeys(Group, Miss);
    Value *Hit = call("group_found", {Group});
    if (!K.MaySpill)
      return Hit;

    AllocaInst *States = B.local(B.getPtrTy(), "groups.addr");
    BasicBlock *Found = B.block("group.found");
    B.CreateStore(Hit, States);
    B.CreateBr(Found);
    B.enter(Miss);
    K.Values.conditionally([&] { passColumns(); });
    B.CreateStore(call("group_missed", {Hash, Slot}), States);
    B.fallInto(Found);
    return B.load(States);
  }

  void passColumns() {
    for (auto [Number, Column] : enumerate(Columns)) {
      Operand Passed = K.Values.emit(Column->children[0]);
      call("group_set_column",
           {B.getInt32(Number), Passed.Value, Passed.IsNull});
    }
  }

  Emitter &K;
  Builder &B;
  const SpecNode *Statement;
  ArrayRef<const SpecNode *> Columns, Keys;
  AllocaInst *Cursor;
};

} // namespace

void emitFindGroup(Emitter &K, const SpecNode *Statement) {
  GroupFinder(K, Statement).emit();
}

/// With no keys to find, there is one set of states for the whole run.
void beginAggregate(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  K.States = std::make_unique<Transitions>(K, Statement);
  if (findsGroups(K))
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
  if (!findsGroups(K) && !isGivenGroups(K))
    B.require(B.CreateIsNotNull(K.Groups), K.leave(KERNEL_SEND_UP),
              "has.states", Odds::Likely);
  K.States->advance(K.Groups);
}

} // namespace specjit
