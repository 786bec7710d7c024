//! The commands that play a game again, ready to paste into a shell.

use std::path::Path;

use crate::game::Lineup;
use crate::game::loaded::Settings;
use crate::lang::ir::Value;

/// What the command line said that bears on a game.
pub struct Replay {
    rules: String,
    /// Each is `NAME=VALUE`.
    settings: Vec<String>,
    seed: u64,
    strict: bool,
    max_steps: Option<u64>,
    /// With the number of seats that they go round.
    agents: (Lineup, Value),
}

impl Replay {
    pub fn new(rules: &str, settings: Vec<String>, play: &Settings<'_>) -> Self {
        Self {
            rules: rules.to_owned(),
            settings,
            seed: play.seed,
            strict: play.strict,
            max_steps: play.max_steps,
            agents: (Lineup::default(), 1),
        }
    }

    pub fn with_agents(self, lineup: Lineup, players: Value) -> Self {
        Self { agents: (lineup, players), ..self }
    }

    /// Plays an input file as `check` did.
    pub fn of_case(&self, input: &Path) -> String {
        let mut words = self.opening(Some(if input == Path::new("-") { "-".to_owned() } else { path_word(input) }));
        words.extend((self.seed != 0).then(|| format!("--seed {}", self.seed)));
        words.extend(self.step_limit());
        words.extend(self.strict.then(|| "--strict".to_owned()));
        words.join(" ") + " --trace"
    }

    /// Plays one game of a `simulate`, whose input `-` is standard input.
    pub fn of_random_game(&self, input: Option<&Path>, game: u64) -> String {
        let mut words =
            self.opening(input.map(|input| if input == Path::new("-") { "-".to_owned() } else { path_word(input) }));
        words.extend(self.step_limit());
        let (lineup, players) = &self.agents;
        words.extend(
            lineup.in_game(game, *players).iter().map(|agent| format!("--agent {}", shell_word(agent.as_bytes()))),
        );
        format!("{} --random --seed {} --game {game} --trace", words.join(" "), self.seed)
    }

    /// Estimates what `solve` was asked for. A search stands in for best play.
    pub fn as_simulation(&self, input: Option<&Path>) -> String {
        let mut words = self.opening_of(
            "simulate",
            input.map(|input| if input == Path::new("-") { "-".to_owned() } else { path_word(input) }),
        );
        let agents = self.agents.0.in_game(1, self.agents.1).into_iter();
        let agents = agents.map(|agent| if agent == "best" { "search" } else { agent });
        words.extend(agents.map(|agent| format!("--agent {}", shell_word(agent.as_bytes()))));
        words.join(" ")
    }

    fn opening(&self, input: Option<String>) -> Vec<String> {
        self.opening_of("run", input)
    }

    fn opening_of(&self, command: &str, input: Option<String>) -> Vec<String> {
        let mut words = vec![format!("houserules {command}"), path_word(Path::new(&self.rules))];
        words.extend(input);
        words.extend(self.settings.iter().map(|setting| format!("--set {}", shell_word(setting.as_bytes()))));
        words
    }

    fn step_limit(&self) -> Option<String> {
        self.max_steps.map(|steps| format!("--max-steps {steps}"))
    }
}

/// Goes on with a saved game. Each flag comes with its value.
pub fn resuming(name: &str, rules: &str, file: &Path, saves_there: bool, flags: &[(&str, String)]) -> String {
    let mut command = format!("houserules {name} {} --resume {}", path_word(Path::new(rules)), path_word(file));
    if saves_there {
        command += &format!(" --save {}", path_word(file));
    }
    command + &flag_words(flags)
}

/// Each with a space before it.
pub fn flag_words(flags: &[(&str, String)]) -> String {
    flags.iter().map(|(flag, value)| format!(" {flag} {}", shell_word(value.as_bytes()))).collect()
}

/// A path that starts with a dash would be taken for a flag.
fn path_word(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.starts_with(b"-") { shell_word(&[b"./", bytes].concat()) } else { shell_word(bytes) }
}

/// Quoting crates pass control characters and stray bytes through, which a report cannot show.
pub fn shell_word(word: &[u8]) -> String {
    let is_plain = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-=./:+".contains(c));
    match str::from_utf8(word) {
        Ok(text) if is_plain(text) => text.to_owned(),
        Ok(text) if !text.contains(char::is_control) => format!("'{}'", text.replace('\'', r"'\''")),
        _ => format!("$'{}'", word.escape_ascii()),
    }
}
