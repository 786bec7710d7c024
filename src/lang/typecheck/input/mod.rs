//! `[input]`.

mod checks;
mod ends;
mod field;
mod file;
mod line;
mod scripts;
mod sizes;
