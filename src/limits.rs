//! The limits of loading and playing, so that each run ends and memory stays bounded. docs/limits.md states them.

pub const RULE_FILE_BYTES: u64 = 1 << 20;
pub const INPUT_BYTES: u64 = 64 << 20;
pub const OUTPUT_BYTES: usize = 256 << 20;

pub const ZIP_ENTRIES: usize = 100_000;
/// All entries together, unpacked.
pub const ZIP_BYTES: u64 = 4 << 30;
/// Parts of one entry's path.
pub const ZIP_DEPTH: usize = 64;

pub const EXTENDS_DEPTH: usize = 32;
pub const RULE_FILES: usize = 256;
/// Brackets, blocks, operators and function calls inside one another.
pub const NESTING: usize = 200;
/// Pieces of expressions in a game, with every function written out where it is called.
pub const CODE_SIZE: usize = 500_000;
/// A power of two, so that a mask can stand in for a bounds check.
pub const VARIABLES: usize = 4_096;
pub const EVENT_VALUES: usize = 8;
/// Entries in one table, such as `[rules]`.
pub const TABLE_ENTRIES: usize = 4_000;
/// The rules on one event, times the combinations of role, camp and tile that they tell apart.
pub const EFFECT_ENTRIES: usize = 1_000_000;
/// Tiles, roles, camps or maps, each.
pub const KINDS: usize = 500;

/// Dice in one roll, and faces with one name.
pub const DICE: i64 = 1_000;

pub const EVENT_DEPTH: u32 = 200;
pub const STEPS: u64 = 100_000_000;
/// Lower, because random games are played by the thousand.
pub const RANDOM_STEPS: u64 = 20_000_000;
/// All games of one input together, or all playouts of a forecast, may take this many times the steps of one game.
pub const INPUT_STEP_FACTOR: u64 = 10;

pub const PLAYERS: i64 = 1_000_000;
pub const SQUARES: i64 = 1_000_000;
/// On all maps together, because the distance between every two squares is kept.
pub const MAP_SQUARES: usize = 1_000;
pub const PATH_KINDS: usize = 8;
/// Values in each of player, square and pair state.
pub const STATE_VALUES: i64 = 20_000_000;
pub const LIST_LENGTH: usize = 5_000_000;
pub const PLAYOUTS: i64 = 1_000_000;
pub const TRACE_ENTRIES: usize = 500_000;
pub const WARNINGS: usize = 100;

/// Room for `EVENT_DEPTH` events that each nest `NESTING` deep. Pages are only used when touched.
pub const STACK_BYTES: usize = 128 << 20;
