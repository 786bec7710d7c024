//! Plays a folder of inputs, and compares with their answers.
