//! Writes valid inputs with their answers.
