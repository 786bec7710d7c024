//! Tests of the `houserules` command, as its users meet it.

mod check;
mod eggy;
mod generate;
mod harness;
mod simulate;
