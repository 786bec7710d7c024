//! The options as they are listed for a person, and what a person means by a line that they type.

const MOST_LISTED: usize = 200;
/// More would scroll the board away.
const MOST_IN_ONE_COLUMN: usize = 15;
const LINE_WIDTH: usize = 78;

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
Type an option, the beginning of one or the number that the list gives it. Or type:
  look   to see the position and the question again
  hint   to see how a search ranks the options
  undo   to take back the last answer that a person gave
  help   to see this
  quit   to stop playing
If an option has the name of one of these, put a `/` in front of the command.
";

fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    digits.contains(|c: char| c.is_ascii_digit()) && digits.chars().all(|c| c.is_ascii_digit() || c == '.' || c == ',')
}

/// Where any option is a number, a place could be taken for it.
fn has_places(labels: &[String]) -> bool {
    !labels.iter().any(|label| is_number(label))
}

pub fn listing(labels: &[String]) -> String {
    let shown = (1..).zip(labels).take(MOST_LISTED);
    let mut items: Vec<String> = match has_places(labels) {
        true => shown.map(|(place, label)| format!("{place}) {label}")).collect(),
        false => shown.map(|(_, label)| label.clone()).collect(),
    };
    if labels.len() > MOST_LISTED {
        items.push(format!("and {} more", labels.len() - MOST_LISTED));
    }
    let are_words = labels.iter().all(|label| !label.contains(' '));
    let in_a_row = items.join("  ");
    if in_a_row.chars().count() <= LINE_WIDTH || (are_words && !has_places(labels)) {
        return format!("  {in_a_row}\n");
    }
    let width = items.iter().map(|item| item.chars().count()).max().unwrap_or(0);
    let columns = if are_words && items.len() > MOST_IN_ONE_COLUMN { (LINE_WIDTH / (width + 2)).max(1) } else { 1 };
    let line = |row: &[String]| {
        String::from_iter(row.iter().map(|item| format!("  {item:width$}"))).trim_end().to_owned() + "\n"
    };
    items.chunks(columns).map(line).collect()
}

/// A number is not the beginning of a longer one: whoever types 1 doesn't mean 10.
fn begins_with(label: &str, line: &str) -> bool {
    let Some(rest) = label.strip_prefix(line) else { return false };
    let cuts_a_number =
        is_number(line) && rest.trim_start_matches(['.', ',']).starts_with(|c: char| c.is_ascii_digit());
    !line.is_empty() && !cuts_a_number
}

pub fn understand(line: &str, labels: &[String]) -> Reply {
    let line = Vec::from_iter(line.trim_start_matches('\u{feff}').split_whitespace()).join(" ").to_lowercase();
    let beginning_so = labels.iter().enumerate().filter(|(_, label)| begins_with(&label.to_lowercase(), &line));
    let beginning_so: Vec<usize> = beginning_so.map(|(index, _)| index).collect();
    let whole = beginning_so.iter().copied().find(|index| labels[*index].to_lowercase() == line);
    let command = COMMANDS.iter().find(|(name, _)| *name == line.strip_prefix('/').unwrap_or(&line));
    let place = line.parse::<usize>().ok().filter(|place| (1..=labels.len()).contains(place) && has_places(labels));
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
    fn many_short_options_stand_in_columns() {
        let listed = listing(&Vec::from_iter((1..=20).map(|row| format!("a{row}"))));
        assert_eq!(listed.lines().count(), 3);
        assert!(listed.starts_with("  1) a1    2) a2  ") && listed.ends_with("  19) a19  20) a20\n"), "{listed}");
    }

    #[test]
    fn numbers_have_no_places() {
        assert_eq!(of("3", &["3", "4", "5"]), Reply::Option(0));
        assert_eq!(of("1", &["3", "4", "5"]), Reply::Unclear(Vec::new()));
    }

    #[test]
    fn one_number_among_the_options_takes_all_places_away() {
        for number in ["7", "-7", "+7", "0.5", "7,000", "99999999999999999999"] {
            assert_eq!(listing(&["pass".to_owned(), number.to_owned()]), format!("  pass  {number}\n"));
            assert_eq!(of(number, &["pass", number]), Reply::Option(1));
            assert_eq!(of("1", &["pass", number]), Reply::Unclear(Vec::new()));
        }
    }

    #[test]
    fn a_number_is_not_the_beginning_of_a_longer_one() {
        assert_eq!(of("1", &["pass", "10", "1.5"]), Reply::Unclear(Vec::new()));
        assert_eq!(of("30", &["30 coins", "300 coins"]), Reply::Option(0));
    }

    #[test]
    fn an_option_hides_a_command_of_its_name() {
        assert_eq!(of("look", &["look", "look round"]), Reply::Option(0));
        assert_eq!(of("/look", &["look", "go"]), Reply::Command(Command::Look));
        assert_eq!(of("Look", &["look round", "go"]), Reply::Command(Command::Look));
    }
}
