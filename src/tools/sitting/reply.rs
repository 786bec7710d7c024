//! What a person means by a line that they type.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Option(usize),
    Command(Command),
    /// The options that begin so, which are none or several.
    Unclear(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Look,
    Hint,
    Undo,
    Help,
    Quit,
}

const COMMANDS: [(&str, Command); 6] = [
    ("look", Command::Look),
    ("hint", Command::Hint),
    ("undo", Command::Undo),
    ("help", Command::Help),
    ("?", Command::Help),
    ("quit", Command::Quit),
];

pub const HELP: &str = "\
Type an option, the beginning of one or, unless the options are numbers, its place in the list. Or type:
  look   to see the position and the question again
  hint   to see how a search ranks the options
  undo   to take back the last answer that a person gave
  help   to see this
  quit   to stop playing
If an option has the name of one of these, put a `/` in front of the command.
";

pub fn are_numbers(labels: &[String]) -> bool {
    labels.iter().all(|label| label.parse::<i64>().is_ok())
}

pub fn understand(line: &str, labels: &[String]) -> Reply {
    let line = Vec::from_iter(line.trim_start_matches('\u{feff}').split_whitespace()).join(" ").to_lowercase();
    let beginning_so =
        labels.iter().enumerate().filter(|(_, label)| !line.is_empty() && label.to_lowercase().starts_with(&line));
    let beginning_so: Vec<usize> = beginning_so.map(|(index, _)| index).collect();
    let whole = beginning_so.iter().copied().find(|index| labels[*index].to_lowercase() == line);
    let command = COMMANDS.iter().find(|(name, _)| *name == line.strip_prefix('/').unwrap_or(&line));
    let place = line.parse::<usize>().ok().filter(|place| (1..=labels.len()).contains(place) && !are_numbers(labels));
    match (whole, command, place, beginning_so.as_slice()) {
        (Some(index), ..) => Reply::Option(index),
        (_, Some((_, command)), ..) => Reply::Command(*command),
        (_, _, Some(place), _) => Reply::Option(place - 1),
        (.., [only]) => Reply::Option(*only),
        _ => Reply::Unclear(beginning_so),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(line: &str, labels: &[&str]) -> Reply {
        understand(line, &Vec::from_iter(labels.iter().map(|label| (*label).to_owned())))
    }

    #[test]
    fn an_option_goes_by_its_text_its_beginning_or_its_place() {
        let labels = ["go", "go to the Hall", "Wait"];
        for (line, index) in [("GO", 0), (" go  T\r", 1), ("w", 2), ("3", 2), ("\u{feff}wait", 2)] {
            assert_eq!(of(line, &labels), Reply::Option(index), "{line}");
        }
        assert_eq!(of("g", &labels), Reply::Unclear(vec![0, 1]));
        for line in ["", "0", "4", "going"] {
            assert_eq!(of(line, &labels), Reply::Unclear(Vec::new()));
        }
    }

    #[test]
    fn numbers_have_no_places() {
        assert_eq!(of("3", &["3", "4", "5"]), Reply::Option(0));
        assert_eq!(of("1", &["3", "4", "5"]), Reply::Unclear(Vec::new()));
    }

    #[test]
    fn an_option_hides_a_command_of_its_name() {
        assert_eq!(of("look", &["look", "look round"]), Reply::Option(0));
        assert_eq!(of("/look", &["look", "go"]), Reply::Command(Command::Look));
        assert_eq!(of("Look", &["look round", "go"]), Reply::Command(Command::Look));
    }
}
