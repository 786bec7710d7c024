//! The list of commands in `--help`, grouped by what a user wants to do.

use clap::Command;

/// Every command stands in one group.
const GROUPS: &[(&str, &[&str])] = &[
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
