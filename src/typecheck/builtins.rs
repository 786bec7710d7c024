//! The names that the language itself provides. A name in a rule file hides the built-in one.

pub const NAMES: &[&str] = &[
    "round",
    "turns",
    "players",
    "living",
    "squares",
    "board",
    "winners",
    "result",
    "game_number",
    "has_input",
    "is_strict",
    "map",
    "tiles",
    "camps",
    "roles",
    "maps",
    "nobody",
    "nowhere",
    "none",
    "directions",
    "orthogonals",
    "diagonals",
    "axes",
    "pieces",
    "kinds",
];

/// What a game may have in its box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    Grid,
    Pieces,
    Cards,
}

/// A name that belongs to a component is built in only where the game has that.
pub fn component_of(name: &str) -> Option<Component> {
    match name {
        "directions" | "orthogonals" | "diagonals" | "axes" | "at" | "row" | "column" | "ray" | "line" => {
            Some(Component::Grid)
        }
        "pieces" | "kinds" => Some(Component::Pieces),
        "deal" | "put" => Some(Component::Cards),
        _ => None,
    }
}

/// Each with the ways to call it. The number of values is checked against these.
pub const FUNCTIONS: &[(&str, &[&str])] = &[
    ("abs", &["number"]),
    ("min", &["list", "a, b"]),
    ("max", &["list", "a, b"]),
    ("count", &["list"]),
    ("any", &["list"]),
    ("all", &["list"]),
    ("longest_run", &["list"]),
    ("sum", &["list"]),
    ("most", &["list"]),
    ("least", &["list"]),
    ("sorted", &["list"]),
    ("reversed", &["list"]),
    ("subsets", &["list", "list, sum"]),
    ("text", &["number"]),
    ("sole", &["list"]),
    ("first", &["list"]),
    ("last", &["list"]),
    ("take", &["list", "list, count"]),
    ("random", &["list"]),
    ("shuffled", &["list"]),
    ("chance", &["times, out_of"]),
    ("roll", &["die"]),
    ("peek", &["die"]),
    ("rolls_left", &["die"]),
    ("scripted", &["die"]),
    ("next", &["player", "player, among"]),
    ("previous", &["player", "player, among"]),
    ("ahead", &["square, steps"]),
    ("at", &["column, row"]),
    ("row", &["number"]),
    ("column", &["number"]),
    ("ray", &["square, direction"]),
    ("line", &["square, direction"]),
    ("next_tile", &["square, tile"]),
    ("neighbours", &["square", "square, path"]),
    ("distance", &["from, to", "from, to, path"]),
    ("toward", &["from, to", "from, to, path"]),
];

pub const STYLES: &[(&str, &[&str])] = &[
    ("pad", &["value, 3"]),
    ("join", &["list, ', '"]),
    ("decimal", &["number, 2"]),
    ("ratio", &["top, bottom, 3"]),
    ("zeros", &["number, 2"]),
    ("letter", &["number, 'A'"]),
];

pub const ACTIONS: &[(&str, &[&str])] = &[
    ("walk", &["player, steps"]),
    ("land", &["player"]),
    ("eliminate", &["player"]),
    ("revive", &["player"]),
    ("give_turn", &["player"]),
    ("reverse_order", &[""]),
    ("add", &["list, item"]),
    ("remove", &["list, item"]),
    ("clear", &["list"]),
    ("shuffle", &["list"]),
    ("deal", &["from, to", "from, to, count"]),
    ("put", &["card, to", "card, from, to"]),
];

/// In the order of their ids, each with the values that it gives.
pub const EVENTS: [(&str, &[&str]); crate::ir::EventId::RESERVED] = [
    ("setup", &[]),
    ("round_start", &[]),
    ("round_end", &[]),
    ("end", &[]),
    ("missed_turn", &["player"]),
    ("enter", &["player", "square"]),
    ("land", &["player", "square"]),
    ("eliminated", &["player"]),
    ("out_of_dice", &["player"]),
];

pub const PLAYER_FIELDS: &[&str] = &["seat", "alive", "square", "turns_to_miss", "extra_turns", "role", "camp"];
pub const SQUARE_FIELDS: &[&str] = &["number", "tile", "name"];
pub const MEMBER_FIELDS: &[&str] = &["name", "code", "title", "number"];
pub const PIECE_FIELDS: &[&str] = &["owner", "square", "kind", "progress"];
/// Of squares or players, where the game has a grid, pieces or routes. State of the same name hides them.
pub const COMPONENT_FIELDS: &[&str] = &["row", "column", "pieces", "progress"];
pub const MOVE_FIELDS: &[&str] = &["from", "steps", "direction", "piece"];
pub const TYPES: &[&str] = &["int", "bool", "text", "player", "square"];

pub fn forms(table: &'static [(&str, &[&str])], name: &str) -> Option<&'static [&'static str]> {
    table.iter().find(|(known, _)| *known == name).map(|(_, forms)| *forms)
}
