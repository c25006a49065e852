// Deforming one input, specialised to its layout.
#ifndef SPECJIT_COMPILER_INPUT_H
#define SPECJIT_COMPILER_INPUT_H

#include "Builder.h"

#include <array>
#include <map>
#include <memory>
#include <vector>

namespace specjit {

/// Fetches the wanted columns into variables, in stages, so that a row that
/// fails an early test is not deformed any further.
///
/// Each tuple takes one of three paths: the dense one, which tests no null bit
/// and has constant offsets up to the first varlena; the sparse one; or the
/// slot's own arrays, for a slot that is not what the kernel was made for.
class Input {
public:
  /// \p Kernel is searched for the columns that it uses.
  Input(Builder &B, const SpecNode *Node, const SpecNode *Kernel);

  const SpecNode *description() const { return Node; }
  bool isPage() const { return Format == FORMAT_PAGE; }
  /// For a page or a join, whose tuples are in no slot.
  void setTuple(llvm::Value *Header) { B.CreateStore(Header, TupleAddr); }

  /// Makes every wanted column up to \p Attno available.
  void deformThrough(int Attno);
  /// Forgets what has been deformed, for code that another tuple can reach.
  void restart();
  void deformAll() { deformThrough(Last); }
  Operand column(int Attno) { return B.get(Columns.at(Attno)); }
  /// Deforms into the slot itself, for the interpreter to read.
  void fillSlot();

private:
  struct Attribute {
    int Length;
    int Align;
    bool ByValue;
    bool HasDefault;
  };

  void open();
  void beginStage();
  void fromTuple(int First, int Through);
  void fromSlot(int First, int Through);
  void dense(int First, int Through);
  void sparse(int First, int Through);
  void sparseAttribute(int Attno);
  llvm::Value *isPresent(int Attno);

  llvm::Value *denseOffset();
  void denseRestart(llvm::Value *Offset, int Align);
  void denseAlign(const Attribute &A);
  void denseStepOver(const Attribute &A);

  int endOfGap(int Attno, int Through) const;
  llvm::Value *skipInLoop(llvm::Value *Offset, int First, int Through);
  void fetch(int Attno, llvm::Value *Start);

  Builder &B;
  const SpecNode *Node;
  SpecFormat Format;
  std::string Name;
  std::vector<Attribute> Attributes; // from index 1
  std::map<int, Variable> Columns;
  int Last = 0;
  int Done = 0;
  bool Filling = false;

  llvm::Value *Slot = nullptr;
  llvm::Value *HasTuple = nullptr;
  llvm::AllocaInst *TupleAddr;
  llvm::Value *Tuple = nullptr;
  llvm::Value *Data = nullptr;

  // The dense offset is a run-time base, of known alignment, plus a constant.
  llvm::AllocaInst *DenseBase = nullptr;
  bool HasDenseBase = false;
  int DenseBaseAlign = 8;
  uint64_t DenseConstant = 0;
  llvm::AllocaInst *SparseOffset = nullptr;
  std::map<int, llvm::Value *> Presence; // words of the null bitmap

  // How many more unwanted attributes each path steps over in straight code. A
  // loop takes the rest, so that a wide table does not make a compile slow.
  static constexpr int UnrolledSkips = 64;
  int DenseBudget = UnrolledSkips;
  int SparseBudget = UnrolledSkips;
};

using Inputs = std::array<std::unique_ptr<Input>, SPEC_MAX_INPUTS>;

/// Deforms one input as far as \p Node reads it.
void deformColumns(Inputs &Sources, const SpecNode *Node, int Slot);

} // namespace specjit

#endif
