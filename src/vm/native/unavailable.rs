//! A build without the feature `jit` has no native code, so the interpreter plays everything.

use crate::vm::flat::Program;
use crate::vm::passes::Optimised;
use crate::vm::runtime::{Executable, Fallible, Flow, Machine};

pub enum Native {}

impl Native {
    pub fn compile(_: &Program, _: &Optimised, _: super::Effort) -> Option<Self> {
        None
    }

    pub fn call(&self, _: &Executable, _: &mut Machine, _: usize) -> Fallible<Flow> {
        match *self {}
    }

    pub fn call_guided(&self, _: &Executable, _: &mut Machine, _: usize, _: &mut dyn super::Guide) -> Fallible<Flow> {
        match *self {}
    }
}
