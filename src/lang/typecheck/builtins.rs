//! All that the language itself provides, in one table for the checker, the editor and the test of the manual.
//! A name in a rule file hides the built-in one.

use Component::{Cards, Grid, Pieces, SquareGrid};
use Holder::{Member, Move, Piece, Player, Square};

pub struct BuiltIn {
    pub name: &'static str,
    pub class: Class,
    /// The ways to call it. The number of values is checked against these.
    pub forms: &'static [&'static str],
    /// It is built in only where the game has this.
    pub needs: Option<Component>,
    /// Markdown.
    pub about: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Value,
    Function,
    /// A call that says how a template shows a value.
    Style,
    /// A call that is a step.
    Action,
    /// An event that every game has. They stand in the order of their ids.
    Event,
    /// An event that only some games have.
    OptionalEvent,
    /// No state may have its name.
    Field(Holder),
    /// Only some holders have it, and state of the same name hides it.
    OptionalField(Holder),
    Type,
    /// A word that starts a step.
    Step,
    Operator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Player,
    Square,
    Piece,
    /// A tile, a camp, a role, a map or a member of an enumeration.
    Member,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    /// Of squares or of hexes.
    Grid,
    SquareGrid,
    Pieces,
    Cards,
}

const fn word(class: Class, name: &'static str, about: &'static str) -> BuiltIn {
    call(class, name, &[], about)
}

const fn call(class: Class, name: &'static str, forms: &'static [&'static str], about: &'static str) -> BuiltIn {
    BuiltIn { name, class, forms, needs: None, about }
}

impl BuiltIn {
    const fn with(self, component: Component) -> Self {
        Self { needs: Some(component), ..self }
    }
}

pub fn of_class(class: Class) -> impl Iterator<Item = &'static BuiltIn> {
    BUILT_INS.iter().filter(move |built_in| built_in.class == class)
}

pub fn names(class: Class) -> impl Iterator<Item = &'static str> {
    of_class(class).map(|built_in| built_in.name)
}

pub fn find(class: Class, name: &str) -> Option<&'static BuiltIn> {
    of_class(class).find(|built_in| built_in.name == name)
}

#[rustfmt::skip]
pub static BUILT_INS: &[BuiltIn] = { use Class::*; &[
    word(Value, "round", "the round, from 1; 0 before the first"),
    word(Value, "turns", "the turns so far, the present one included"),
    word(Value, "players", "all players, in seat order. Where a number is wanted, their count"),
    word(Value, "living", "of the players, those not eliminated, in seat order"),
    word(Value, "squares", "all squares"),
    word(Value, "board", "all squares; `board[10]` is square 10"),
    word(Value, "winners", "the winners in seat order, once the game is over"),
    word(Value, "result", "the ending's result, once the game is over"),
    word(Value, "game_number", "the game's position in the input, from 1"),
    word(Value, "has_input", "whether the game is played with an input"),
    word(Value, "is_strict", "whether the input is read with `--strict`, or made by `generate`"),
    word(Value, "map", "the map being played"),
    word(Value, "tiles", "all tiles"),
    word(Value, "camps", "all camps"),
    word(Value, "roles", "all roles"),
    word(Value, "maps", "all maps"),
    word(Value, "nobody", "no player"),
    word(Value, "nowhere", "no square"),
    word(Value, "none", "no piece, or no member of an enumeration"),
    word(Value, "move", "on `enter` and `land`, the walk that led there"),
    word(Value, "directions", "the eight directions of a grid, or the six of hexes").with(Grid),
    word(Value, "orthogonals", "north, east, south and west").with(SquareGrid),
    word(Value, "diagonals", "the four slanting directions").with(SquareGrid),
    word(Value, "axes", "one direction for each line through a square").with(Grid),
    word(Value, "pieces", "all pieces").with(Pieces),
    word(Value, "kinds", "all kinds of piece").with(Pieces),

    call(Function, "abs", &["number"], "the number without its sign"),
    call(Function, "min", &["list", "a, b"], "the smallest of the items, of what follows `:`, or of two numbers"),
    call(Function, "max", &["list", "a, b"], "the largest of the items, of what follows `:`, or of two numbers"),
    call(Function, "count", &["list"], "how many items there are. With `:`, those that pass that test"),
    call(Function, "any", &["list"], "whether there is an item. With `:`, one that passes that test"),
    call(Function, "all", &["list"], "whether every item passes the test after `:`; true for an empty list"),
    call(Function, "longest_run", &["list"], "the most items in a row that pass the test after `:`"),
    call(Function, "sum", &["list"], "the total of the items, or of what follows `:`"),
    call(Function, "most", &["list"], "the list of all items with the highest key, which follows `:`"),
    call(Function, "least", &["list"], "the list of all items with the lowest key, which follows `:`"),
    call(Function, "sorted", &["list"], "the items by rising key, which follows `:`; equal ones keep their order"),
    call(Function, "reversed", &["list"], "the items from the last to the first"),
    call(Function, "subsets", &["list", "list, sum"], "every way to keep some of the items, or those with that sum"),
    call(Function, "text", &["number"], "a number as text"),
    call(Function, "sole", &["list"], "the list if it has exactly one item, and otherwise an empty one"),
    call(Function, "first", &["list"], "the first item; an error for an empty list"),
    call(Function, "last", &["list"], "the last item; an error for an empty list"),
    call(Function, "take", &["list", "list, count"], "takes the first item, or a list of so many, off the list"),
    call(Function, "random", &["list"], "one item at random, as in `random(1..6)`"),
    call(Function, "shuffled", &["list"], "the items in random order"),
    call(Function, "chance", &["times, out_of"], "true that often"),
    call(Function, "roll", &["die"], "the next roll"),
    call(Function, "peek", &["die"], "the next roll, without using it up"),
    call(Function, "rolls_left", &["die"], "what is left of the script; a billion if the die cannot run out"),
    call(Function, "scripted", &["die"], "whether the die has a script, as opposed to being thrown by chance"),
    call(Function, "next", &["player", "player, among"], "the nearest living player, or the nearest of a list, in the order of play"),
    call(Function, "previous", &["player", "player, among"], "the nearest living player, or the nearest of a list, against the order of play"),
    call(Function, "ahead", &["square, steps"], "the square so many on from a square or a piece; on a grid, the next in a direction"),
    call(Function, "at", &["column, row"], "the square there, or `nowhere`").with(Grid),
    call(Function, "row", &["number"], "the squares of a row, from the left").with(Grid),
    call(Function, "column", &["number"], "the squares of a column, from the bottom").with(Grid),
    call(Function, "ray", &["square, direction"], "the squares beyond this one, as far as the edge").with(Grid),
    call(Function, "line", &["square, direction"], "the whole line through this square, from edge to edge").with(Grid),
    call(Function, "next_tile", &["square, tile"], "the nearest square ahead with that tile; an error if there is none"),
    call(Function, "neighbours", &["square", "square, path"], "the squares beside it: all, or those in some directions or along one kind of path"),
    call(Function, "group", &["square, among", "square, among, ways"], "the squares of a list that can be reached from this one, going only through that list"),
    call(Function, "distance", &["from, to", "from, to, path"], "the fewest moves from one square to the other; on a track or a ring, forward"),
    call(Function, "toward", &["from, to", "from, to, path"], "the next square on a shortest way, drawn among equals; `from` if there is none"),

    call(Style, "pad", &["value, 3"], "the value, or each item of a list, padded to so many columns: on the left, or on the right if negative"),
    call(Style, "join", &["list, ', '"], "the items with that text between them"),
    call(Style, "decimal", &["number, 2"], "the number's last digits as places after a point"),
    call(Style, "ratio", &["top, bottom, 3"], "one number divided by another, to that many places"),
    call(Style, "zeros", &["number, 2"], "the number with at least that many digits"),
    call(Style, "letter", &["number, 'A'"], "a number from 1 to 26 as a letter; `'a'` gives small ones"),

    call(Action, "walk", &["player, steps"], "walks a player or a piece along a track, a ring or a route; backward if negative"),
    call(Action, "land", &["player"], "raises `land` where the player or the piece stands"),
    call(Action, "eliminate", &["player"], "puts the player out, and raises `eliminated`"),
    call(Action, "revive", &["player"], "brings back a player who is out, with the state that they had"),
    call(Action, "give_turn", &["player"], "gives the next turn to this player"),
    call(Action, "reverse_order", &[""], "turns the order of play round"),
    call(Action, "add", &["list, item"], "puts an item, or all of another list, at the end"),
    call(Action, "insert", &["list, position, item"], "puts an item into the list, so that it is at that position"),
    call(Action, "remove", &["list, item"], "takes out the first such item, if any"),
    call(Action, "clear", &["list"], "empties the list"),
    call(Action, "shuffle", &["list"], "shuffles the list"),
    call(Action, "deal", &["from, to", "from, to, count"], "moves the top card of one pile to the top of another, once or so many times").with(Cards),
    call(Action, "put", &["card, to", "card, from, to"], "puts a card on top of a pile, and with `from` takes it out of that one").with(Cards),

    call(Event, "setup", &[""], "raised once, before play"),
    call(Event, "round_start", &[""], "raised before the phases of each round"),
    call(Event, "round_end", &[""], "raised after the phases of each round"),
    call(Event, "end", &[""], "raised once the game is over"),
    call(Event, "missed_turn", &["player"], "raised in place of a turn"),
    call(Event, "enter", &["player, square"], "raised on each square of a walk: passing or stopping"),
    call(Event, "land", &["player, square"], "raised on the last square of a walk, and by `land(player)`"),
    call(Event, "eliminated", &["player"], "raised by `eliminate(player)`, once the player is out"),
    call(Event, "out_of_dice", &["player"], "raised when a script is used up"),
    call(OptionalEvent, "turn", &["player"], "raised in the phase of that name"),
    call(OptionalEvent, "out_of_cards", &[""], "raised when `deal` finds its pile empty. A rule may fill it").with(Cards),

    word(Field(Player), "seat", "the player's seat, from 1"),
    word(Field(Player), "alive", "false once the player is eliminated"),
    word(Field(Player), "square", "where the player stands. Assigning it raises nothing"),
    word(Field(Player), "turns_to_miss", "how many turns the player has yet to miss"),
    word(Field(Player), "extra_turns", "how many turns the player gets at once, after this one"),
    word(Field(Player), "role", "the player's role. Assigning it changes the camp too"),
    word(Field(Player), "camp", "the player's camp"),
    word(OptionalField(Player), "pieces", "the player's own pieces").with(Pieces),
    word(OptionalField(Player), "progress", "how many squares the player has come along a route"),
    word(Field(Square), "number", "the square's number"),
    word(Field(Square), "tile", "the square's tile"),
    word(Field(Square), "name", "the square's name; empty if it has none"),
    word(OptionalField(Square), "row", "the square's row, from 1").with(Grid),
    word(OptionalField(Square), "column", "the square's column, from 1").with(Grid),
    word(OptionalField(Square), "pieces", "the pieces on the square").with(Pieces),
    word(Field(Piece), "owner", "the player whose piece it is"),
    word(Field(Piece), "square", "where the piece stands; `nowhere` off the board"),
    word(Field(Piece), "kind", "the piece's kind"),
    word(Field(Piece), "progress", "how many squares it has come along its route or the board; 0 off the board"),
    word(Field(Member), "name", "its name, as text"),
    word(Field(Member), "code", "how an input spells it"),
    word(Field(Member), "title", "how it is shown"),
    word(Field(Member), "number", "its position, from 1"),
    word(OptionalField(Member), "camp", "a role's camp"),
    word(OptionalField(Member), "living", "a camp's living players"),
    word(OptionalField(Member), "opposite", "the opposite direction").with(Grid),
    word(OptionalField(Member), "left", "the direction a quarter turn to the left; among hexes, a sixth").with(Grid),
    word(OptionalField(Member), "right", "the direction a quarter turn to the right; among hexes, a sixth").with(Grid),
    word(Field(Move), "from", "the square where the walk began"),
    word(Field(Move), "steps", "the number of squares asked for, without its sign"),
    word(Field(Move), "direction", "1, or -1 going backward or after a bounce"),
    word(Field(Move), "piece", "the piece that moves, or `none`").with(Pieces),

    word(Type, "int", "whole numbers of 64 bits. Overflow is an error"),
    word(Type, "bool", "`true` or `false`"),
    word(Type, "text", "for output, `==` and sorting"),
    word(Type, "player", "a player, or `nobody`"),
    word(Type, "square", "a square, or `nowhere`"),
    word(Type, "piece", "a piece, or `none`").with(Pieces),

    word(Step, "if", "chooses: `if test { } else { }`. In a query it chooses the items"),
    word(Step, "let", "makes a variable, until the end of its braces: `let paid = 5`"),
    word(Step, "for", "goes through a list as it was at the start: `for p in living { }`"),
    word(Step, "while", "repeats while a test holds. In a query it ends the list at the first item that fails"),
    word(Step, "repeat", "repeats so many times: `repeat 3 { }`"),
    word(Step, "match", "chooses by a value: `match card { 'go' { } else { } }`"),
    word(Step, "stop", "ends this event"),
    word(Step, "break", "leaves the loop"),
    word(Step, "say", "tells a line of the story: `say 'template'`"),
    word(Step, "warn", "gives a warning on standard error: `warn 'template'`"),
    word(Step, "print", "adds a line to the game's output: `print 'template'`"),
    word(Step, "fail", "ends the game as an error: `fail 'template'`. It may also stand for a value"),
    word(Operator, "after", "what a value would be after some statements, which are only tried: `test after { statements }`"),
    word(Operator, "or", "the right side is worked out only if the left is false"),
    word(Operator, "and", "the right side is worked out only if the left is true"),
    word(Operator, "not", "true if what follows is false"),
    word(Operator, "in", "whether a list has an item. In a query or a loop, it names each item"),
] };
