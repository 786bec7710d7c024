//! Puts compiled functions into executable memory.

use std::sync::LazyLock;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{
    ArenaMemoryProvider, BranchProtection, JITBuilder, JITMemoryKind, JITMemoryProvider, JITModule,
    SystemMemoryProvider,
};
use cranelift_module::{FuncId, Module, ModuleDeclarations, ModuleReloc, default_libcall_names};

/// On ARM, a call may get a stub after its function.
const STUB_BYTES: usize = 32;
const LARGEST_PAGE_BYTES: usize = 64 << 10;

/// An arena panics where the system forbids executable memory. This provider says so instead.
static MAY_EXECUTE: LazyLock<bool> = LazyLock::new(|| {
    let mut memory = SystemMemoryProvider::new();
    memory.allocate(1, 1, JITMemoryKind::Executable).is_ok() && memory.finalize(BranchProtection::None).is_ok()
});

pub struct MachineCode {
    pub id: FuncId,
    pub alignment: u32,
    pub bytes: Vec<u8>,
    pub relocations: Vec<ModuleReloc>,
}

/// A call reaches only 2 GiB, and threads' stacks can put two mappings further apart, so all code goes in one block.
/// `None` if there is no such block.
pub fn link(isa: OwnedTargetIsa, declarations: &ModuleDeclarations, functions: &[MachineCode]) -> Option<JITModule> {
    if !*MAY_EXECUTE {
        return None;
    }
    let room = |code: &MachineCode| code.alignment as usize + code.bytes.len() + code.relocations.len() * STUB_BYTES;
    // When a function doesn't fit, the arena grows by its whole size in pages, whatever was left.
    let size = 2 * (functions.iter().map(room).sum::<usize>() + LARGEST_PAGE_BYTES);
    let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
    builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(size).ok()?));
    let mut module = JITModule::new(builder);
    for (_, declaration) in declarations.get_functions() {
        module.declare_anonymous_function(&declaration.signature).ok()?;
    }
    for MachineCode { id, alignment, bytes, relocations } in functions {
        module.define_function_bytes(*id, (*alignment).into(), bytes, relocations).ok()?;
    }
    module.finalize_definitions().ok()?;
    Some(module)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vm::native::Effort;
    use crate::vm::native::compile::host;

    #[test]
    fn functions_of_any_size_lie_end_to_end() {
        let isa = host(Effort::Quick).unwrap();
        let mut declared = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let functions = [64, 4096, 70_016, 64, 3 << 20, 4160, 1 << 20, 64].map(|size| {
            let id = declared.declare_anonymous_function(&declared.make_signature()).unwrap();
            MachineCode { id, alignment: 64, bytes: vec![0; size], relocations: Vec::new() }
        });
        let module = link(isa, declared.declarations(), &functions).unwrap();
        let start = |code: &MachineCode| module.get_finalized_function(code.id).addr();
        for pair in functions.windows(2) {
            assert_eq!(start(&pair[0]) + pair[0].bytes.len(), start(&pair[1]));
        }
    }
}
