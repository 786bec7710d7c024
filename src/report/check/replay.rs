//! The command that plays a case again, ready to paste into a shell.

use std::path::Path;

use crate::report::shell::shell_word;

pub struct Replay {
    pub rules: String,
    /// Those of `check` that bear on the game.
    pub options: Vec<String>,
}

impl Replay {
    pub fn command(&self, input: &Path) -> String {
        let input = input.as_os_str().as_encoded_bytes();
        let input = if input.starts_with(b"-") { [b"./", input].concat() } else { input.to_vec() };
        let options: String = self.options.iter().map(|option| format!(" {}", quoted(option.as_bytes()))).collect();
        format!("houserules run {} {}{options} --trace", quoted(self.rules.as_bytes()), quoted(&input))
    }
}

/// Quoting crates pass control characters and stray bytes through, which a report cannot show.
fn quoted(word: &[u8]) -> String {
    match str::from_utf8(word) {
        Ok(text) if !text.contains(char::is_control) => shell_word(text),
        _ => format!("$'{}'", word.escape_ascii()),
    }
}
