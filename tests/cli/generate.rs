//! `generate`
