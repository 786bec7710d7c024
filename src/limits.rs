//! The limits of loading and playing, so that each run ends and memory stays bounded.
//!
//! The comment above each is the start of its row in docs/limits.md, which says more.

/// A rule file.
pub const RULE_FILE_BYTES: u64 = 1 << 20;
/// An input.
pub const INPUT_BYTES: u64 = 64 << 20;
/// A saved game.
pub const SAVED_GAME_BYTES: u64 = 256 << 20;
/// The output of one input, or an answer file.
pub const OUTPUT_BYTES: usize = 256 << 20;
/// Entries in a zip.
pub const ZIP_ENTRIES: usize = 100_000;
/// A zip, unpacked.
pub const ZIP_BYTES: u64 = 4 << 30;
/// Parts of a path in a zip.
pub const ZIP_DEPTH: usize = 64;
/// `extends` in a row.
pub const EXTENDS_DEPTH: usize = 32;
/// Rule files in a game.
pub const RULE_FILES: usize = 256;
/// A message from an editor.
pub const MESSAGE_BYTES: usize = 16 << 20;

/// Entries in one table, such as `[rules]`.
pub const TABLE_ENTRIES: usize = 4_000;
/// Tiles, camps, roles, maps, or members of an enumeration.
pub const KINDS: usize = 500;
/// Nesting in one string.
pub const NESTING: usize = 200;
/// Terms of code.
pub const CODE_SIZE: usize = 500_000;
/// Variables.
pub const VARIABLES: usize = 4_096;
/// Values of an event.
pub const EVENT_VALUES: usize = 8;
/// Entries of the effect table for one event.
pub const EFFECT_ENTRIES: usize = 1_000_000;
/// Squares on all maps of a graph.
pub const MAP_SQUARES: usize = 1_000;
/// Kinds of path.
pub const PATH_KINDS: usize = 8;
/// Dice in one roll, and faces with one name.
pub const DICE: i64 = 1_000;
/// Places after a point, or digits that zeros fill up.
pub const DIGITS: i64 = 18;
/// Mistakes that get a "did you mean".
pub const SUGGESTIONS: usize = 50;
/// Mistakes that an editor shows for one file.
pub const EDITOR_DIAGNOSTICS: usize = 200;

/// Steps in a game.
pub const STEPS: u64 = 100_000_000;
/// Steps in a game with random chance.
pub const RANDOM_STEPS: u64 = 20_000_000;
/// Games of a simulation that reach that limit.
pub const STUCK_GAMES: u64 = 200;
/// Such games from the first on.
pub const STUCK_FIRST_GAMES: u64 = 32;
/// Options of one choice that a simulation counts.
pub const COUNTED_OPTIONS: usize = 10_000;
/// Values in an option that is counted.
pub const OPTION_VALUES: usize = 64;
/// Steps in all games of an input, or all playouts of a forecast.
pub const INPUT_STEP_FACTOR: u64 = 10;
/// An event inside itself.
pub const EVENT_DEPTH: u32 = 200;
/// Players.
pub const PLAYERS: i64 = 1_000_000;
/// Squares.
pub const SQUARES: i64 = 1_000_000;
/// Values of player, square or pair state.
pub const STATE_VALUES: i64 = 20_000_000;
/// Items in a list, or games in an input.
pub const LIST_LENGTH: usize = 5_000_000;
/// Sets that one call of `subsets` tries.
pub const SUBSETS_TRIED: i64 = 10_000_000;
/// Playouts of a forecast.
pub const PLAYOUTS: i64 = 1_000_000;
/// Playouts of a search, for one choice.
pub const SEARCH_PLAYOUTS: u32 = 1_000_000;
/// Seconds of a search, for one choice.
pub const SEARCH_SECONDS: u32 = 600;
/// Steps in one playout of a search.
pub const LONGEST_PLAYOUT: u64 = 1_000_000_000;
/// Steps in one playout, where playouts don't end.
pub const PLAYOUT_STEPS: u64 = 100_000;
/// Steps of a search, for each playout asked for.
pub const MEAN_PLAYOUT: u64 = 1_000_000;
/// Unfinished games that `play` keeps unasked.
pub const KEPT_GAMES: usize = 20;
/// Seats that programs take.
pub const PROGRAMS: usize = 100;
/// Agents in a league.
pub const LEAGUE_AGENTS: usize = 32;
/// An answer, of a program or a person.
pub const ANSWER_BYTES: usize = 1 << 20;
/// Entries in the record of what one seat has been shown.
pub const RECORD_ENTRIES: usize = 500_000;
/// Worlds that a search keeps.
pub const WORLDS: usize = 400;
/// Entries and changes in a trace.
pub const TRACE_ENTRIES: usize = 500_000;
/// Steps for telling a trace.
pub const STORY_STEPS: u64 = 50_000_000;
/// Pictures for `--show` or a replay.
pub const FILM_FRAMES: usize = 20_000;
/// What changes between those pictures.
pub const FILM_BYTES: usize = 64 << 20;
/// Steps for taking those pictures.
pub const FILM_STEPS: u64 = 20_000_000;
/// Squares that are drawn one by one.
pub const DRAWN_SQUARES: usize = 1_024;
/// Players who are drawn.
pub const DRAWN_PLAYERS: i64 = 100;
/// Steps of one measure in a game.
pub const MEASURE_STEPS: u64 = 5_000_000;
/// Groups of a measure.
pub const MEASURE_GROUPS: usize = 1_000;
/// Warnings from one input.
pub const WARNINGS: usize = 100;

/// Seats at a table.
pub const TABLE_SEATS: i64 = 100;
/// Bytes in the head of a request, and in its body.
pub const REQUEST_BYTES: usize = 65_536;
/// Seconds for sending either.
pub const REQUEST_SECONDS: u64 = 10;
/// Requests a second, for each link.
pub const REQUESTS_A_SECOND: u32 = 200;
/// Connections.
pub const CONNECTIONS: usize = 500;
/// Open pages of the link for watching.
pub const WATCHERS: usize = 200;
/// Open pages of any other link.
pub const PAGES_OF_A_LINK: usize = 8;

/// Values of one sweep.
pub const SWEEP_VALUES: usize = 100;
/// Combinations in a grid of sweeps.
pub const SWEEP_GRID: usize = 400;
/// The smallest budget of `tune` or `learn`.
pub const LEAST_BUDGET: u64 = 100;
/// Games that `learn` learns from without a budget.
pub const LEARNING_GAMES: u64 = 1_000_000;

/// States that `solve` stores.
pub const SOLVE_STATES: usize = 20_000_000;
/// Memory of `solve`.
pub const SOLVE_BYTES: u64 = 2 << 30;
/// Work of `solve`.
pub const SOLVE_WORK: u64 = 3_000_000_000;
/// Work that each stored state may take besides.
pub const SOLVE_WORK_OF_A_STATE: u64 = 3_000;
/// The error of a solution.
pub const SOLVE_ERROR: f64 = 1e-6;
/// Draws and answers in one game, where something is hidden from a seat that plays best.
pub const SOLVE_DEPTH: usize = 1_000;
/// Outcomes of one draw.
pub const SOLVE_OUTCOMES: u64 = 4_000_000;

/// Variables through which a wanted type reaches a quoted name.
pub const INFERENCE_DEPTH: usize = 8;
/// Games that `lint` plays.
pub const LINT_GAMES: u64 = 100;
/// Steps after which `lint` starts no further game.
pub const LINT_STEPS: u64 = 1_000_000;
/// Entries of a variant that are left out to find the cause of a fault.
pub const SUSPECTS: usize = 24;

/// Steps of a mutant.
pub const MUTANT_STEPS: u64 = 1_000_000;
/// Instructions of the mutants that are kept loaded.
pub const MUTANT_CODE: u64 = 600_000;
/// Steps for making one log by replaying it.
pub const LOG_STEPS: u64 = 200_000_000;

/// An input that is shrunk.
pub const SHRINK_BYTES: usize = 16 << 20;
/// Edits that are tried.
pub const SHRINK_TRIES: usize = 20_000;
/// Runs of the program.
pub const SHRINK_RUNS: usize = 2_000;
/// Runs that time out.
pub const SHRINK_TIMEOUTS: usize = 30;

/// Room for checking and lowering the deepest code, and for native code's calls. Pages are only used when touched.
pub const STACK_BYTES: usize = 128 << 20;

/// Rows of a grid, and its columns.
pub const GRID_SIDE: i64 = 1_000;
/// Hexes along a side of a hexagon.
pub const HEXAGON_SIDE: i64 = 100;
/// Routes, times the squares of their board.
pub const ROUTE_ENTRIES: i64 = 1_000_000;
/// Pieces of all players together.
pub const PIECES: i64 = 1_000;
/// Copies of one card.
pub const COPIES: i64 = 1_000;
