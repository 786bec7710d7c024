//! `simulate`
