//! The list of commands in `--help`, grouped by what a user wants to do, and help for one who has named none.

use clap::Command;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::game::commands::shell_word;
use crate::lang::diagnostics::{closest, printable};
use crate::lang::rulefile::{bundled, has_toml_ending};

/// Every command stands in one group.
const GROUPS: &[(&str, &[&str])] = &[
    ("Get started", &["manual"]),
    ("Play a game", &["list", "run", "play", "serve"]),
    ("Write rules", &["new", "lint", "explain", "test"]),
    ("Study a game", &["simulate", "solve", "tune", "learn"]),
    ("Work with test data", &["check", "generate"]),
    ("Set up an editor or a shell", &["lsp", "schema", "completions"]),
];

/// clap itself can give commands only one heading.
pub fn grouped(program: Command) -> Command {
    let (heading, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let width = program.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or_default();
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (purpose, names) in GROUPS {
        template += &format!("\n{heading}{purpose}:{heading:#}\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
            template += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
        }
    }
    template += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(template)
}

/// Where a game stands in place of the command, clap would offer the command that is spelt most like it.
pub fn for_a_game(mut error: clap::Error) -> clap::Error {
    let (ErrorKind::InvalidSubcommand, Some(ContextValue::String(word))) =
        (error.kind(), error.get(ContextKind::InvalidSubcommand))
    else {
        return error;
    };
    let games = Vec::from_iter(bundled::games().into_iter().map(|game| game.name));
    let commands = Vec::from_iter(GROUPS.iter().flat_map(|(_, names)| *names));
    let rules = if has_toml_ending(word) || games.contains(word) {
        Some(word.as_str())
    } else {
        closest(word, &games).filter(|_| closest(word, &commands).is_none())
    };
    if let Some(rules) = rules.map(|rules| printable(&shell_word(rules.as_bytes()))) {
        let tip = format!("a game goes after a command, as in `houserules run {rules}` or `houserules play {rules}`");
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
