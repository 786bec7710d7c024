//! `eggy`
