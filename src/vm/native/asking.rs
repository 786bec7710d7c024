//! Choices, which generated code puts to a [`Guide`](super::Guide) for as long as it has one.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};

use super::call::Context;
use super::translate::Translator;
use crate::vm::flat::{Op, Operand};

impl Translator<'_, '_, '_> {
    /// `own` is the program's own answer to a `Policy` or an `Ask`.
    pub fn ask(&mut self, op: &Op, arguments: &[Operand], own: ir::Value) -> ir::Value {
        if !self.shared.may_have_guide {
            return own;
        }
        let answer = self.builder.declare_var(I64);
        self.builder.def_var(answer, own);
        let has_guide = self.field(offset_of!(Context, has_guide));
        self.seldom(has_guide, |translator, onward| {
            translator.put_chance_back();
            let fuel = translator.builder.use_var(translator.fuel);
            translator.set_field(offset_of!(Context, fuel), fuel);
            let given = translator.call_back(op.clone(), arguments);
            translator.builder.def_var(answer, given);
            let fuel = translator.field(offset_of!(Context, fuel));
            translator.builder.def_var(translator.fuel, fuel);
            translator.fetch_chance();
            translator.builder.ins().jump(onward, &[]);
        });
        self.builder.use_var(answer)
    }
}
