// Everything after emitting: templates, optimisation, machine code, linking.
#ifndef SPECJIT_COMPILER_TOOLCHAIN_H
#define SPECJIT_COMPILER_TOOLCHAIN_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace specjit {

/// The embedded bitcode. Function bodies are read only when they are linked.
llvm::Expected<std::unique_ptr<llvm::Module>>
loadTemplates(llvm::LLVMContext &Context);

/// With \p Quick, both its passes and its code generator are the cheapest.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(const std::string &Triple, llvm::StringRef Cpu, bool Quick);

/// Brings in the templates that \p Kernel calls, inlines them and optimises.
/// An empty \p Passes selects the standard pipeline.
llvm::Error optimise(llvm::Module &Kernel,
                     std::unique_ptr<llvm::Module> Templates,
                     llvm::TargetMachine &Machine, llvm::StringRef Passes);

llvm::Error generateCode(llvm::Module &Kernel, llvm::TargetMachine &Machine,
                         llvm::CodeGenFileType Type,
                         llvm::raw_pwrite_stream &Out);

/// The result depends on no library: the server's process has every symbol.
llvm::Error linkSharedObject(llvm::StringRef Object, const std::string &Path);

} // namespace specjit

#endif
