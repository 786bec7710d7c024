//! Tests of the `houserules` command, as its users meet it.

mod harness;
