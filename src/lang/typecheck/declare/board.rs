//! The number of players, and the board.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Board, EnumId, Expr, NONE, SiteId, Tiling, Topology, Type, Value};
use crate::lang::rulefile::model::{self, BoardShape};
use crate::lang::rulefile::{At, Data};
use crate::lang::syntax::words;
use crate::lang::typecheck::checker::{Checked, Checker, Global};
use crate::limits;

fn topology_of(board: &model::Board) -> Topology {
    let usual = if board.maps.is_empty() { BoardShape::Track } else { BoardShape::Graph };
    match board.shape.as_deref().copied().unwrap_or(usual) {
        BoardShape::Track => Topology::TRACK,
        BoardShape::Ring => Topology::RING,
        BoardShape::Grid => Topology::Grid(Tiling::Squares),
        BoardShape::Hex if board.side.is_some() => Topology::Grid(Tiling::Hexagon),
        BoardShape::Hex => Topology::Grid(Tiling::Rhombus),
        BoardShape::Graph => Topology::Graph,
    }
}

impl Checker<'_> {
    /// `None` in a game without a board.
    pub fn topology(&self) -> Option<Topology> {
        self.file.board.as_deref().map(topology_of)
    }

    pub fn check_player_count(&mut self) {
        let declared = self
            .file
            .params
            .keys()
            .chain(self.input_fields().map(|(name, _)| name))
            .find(|name| name.as_str() == "players");
        let Some(declared) = declared else {
            let span = self.set.files.last().map_or(Span::default(), |(file, _)| (file.start..file.start).into());
            let help = "add `players = 2` under `[params]`, or start from a game with `extends = \"NAME\"` at the top";
            self.report(Problem::error(span, "the game doesn't say how many players it has").help(help));
            return self.declared.globals.extend([("players".to_owned(), Global::Broken)]);
        };
        let given = self
            .game
            .params
            .iter()
            .find(|param| param.name == "players" && !self.declared.input_slots.contains_key("players"));
        let span = given.map_or(declared.span, |param| param.value_span);
        let site = self.site("players", span);
        self.game.player_count = self.formula(site, |checker| {
            let count = checker.global("players", span).unwrap_or(Err(crate::lang::typecheck::checker::Reported))?;
            let count = checker.coerce(count, &Type::Int, span)?;
            checker.within(count, 1, limits::PLAYERS, "the number of players", span)
        });
    }

    /// Tests a number now if it is known now. Play tests the others.
    pub fn within(&mut self, number: Expr, min: Value, max: Value, what: &str, span: Span) -> Checked<Expr> {
        match number.constant() {
            Some(known) if known < min || known > max => {
                self.fail(Problem::error(span, format!("{what} must be from {min} to {max}, but is {known}")))
            }
            _ => Ok(number),
        }
    }

    pub fn check_board(&mut self) {
        let Some(board) = &self.file.board else {
            if let Some(tile) = self.file.tiles.keys().next() {
                self.report(
                    Problem::error(tile.span, "the game has tiles, but no board")
                        .help("add a `[board]` with `squares`"),
                );
            }
            return;
        };
        let site = self.site("board", board.span);
        let topology = topology_of(board);
        self.refuse_keys_of_other_shapes(board, topology);
        let first = board.numbered_from.as_ref().map_or(1, |first| {
            self.within(Expr::Const(first.value), 0, 1, "the first square's number", first.span)
                .map_or(1, |_| first.value)
        });
        let grid = self.tiling().map(|tiling| self.check_grid(board, tiling, site));
        let extent = self.formula(site, |checker| match grid {
            Some(grid) => Ok(checker.squares_of_grid(grid)),
            None => checker.extent(board, topology, site),
        });
        if let Some(count @ 1..) = self.game.formulas[extent].expr.constant()
            && topology != Topology::Graph
        {
            self.declared.known_squares = Some((first, first + count - 1));
        }
        let default_tile =
            board.tile.as_ref().and_then(|tile| self.member(EnumId::TILE, tile, tile.span).ok()).unwrap_or(NONE);
        let layout = board.layout.as_ref().and_then(|layout| self.layout(layout).ok()).unwrap_or_default();
        let maps = self.check_maps(&board.maps);
        let has_an_end = topology != Topology::RING || board.routes.is_some();
        let past_end = has_an_end.then(|| board.past_end.as_deref().copied().unwrap_or_default());
        let names = board.names.as_ref().and_then(|names| self.square_names(names, first).ok()).unwrap_or_default();
        let has_outside = match &board.start {
            Some(start) => words(&start.plain()).any(|word| word == "nowhere"),
            None => grid.is_some() || self.has_pieces() || self.has_routes(),
        };
        let placed = Vec::new();
        self.game.board = Some(Board {
            site,
            topology,
            past_end,
            first,
            extent,
            default_tile,
            layout,
            placed,
            maps,
            names,
            has_outside,
            grid,
            routes: Vec::new(),
            show: None,
        });
        if let Some(routes) = board.routes.as_ref()
            && topology != Topology::Graph
        {
            let routes = self.check_routes(routes).unwrap_or_default();
            self.game.board.iter_mut().for_each(|board| board.routes.clone_from(&routes));
        }
    }

    pub fn check_show(&mut self) {
        let Some(show) = self.file.board.as_ref().and_then(|board| board.show.as_ref()) else { return };
        let (site, slot) = (self.site("board.show", show.span), self.lasting_slot(show.span));
        let template = self.file_template(site, |checker| {
            checker.bind("square", Expr::slot(slot).typed(Type::Square));
            checker.template(show)
        });
        self.game.board.iter_mut().for_each(|board| board.show = Some((slot, template)));
    }

    /// Whether a player can be off the board.
    pub fn has_outside(&self) -> bool {
        self.game.board.as_ref().is_some_and(|board| board.has_outside)
    }

    /// A square for a player to stand on.
    pub fn as_players_square(&self, square: Expr) -> Expr {
        if self.has_outside() { square } else { super::state::present(square, Type::Square) }
    }

    fn square_names(&mut self, names: &At<Data>, first: Value) -> Checked<Vec<Value>> {
        let last = self.declared.known_squares.map_or(first + limits::SQUARES - 1, |(_, last)| last);
        let numbered: Vec<(Option<Value>, Span, &At<Data>)> = match &names.value {
            Data::Table(table) => table.iter().map(|(number, name)| (number.parse().ok(), number.span, name)).collect(),
            _ => (first..).zip(names.items()).map(|(number, name)| (Some(number), name.span, name)).collect(),
        };
        let mut texts = Vec::new();
        for (number, span, name) in numbered {
            let Some((number, Data::Text(text))) = number.zip(Some(&name.value)) else {
                let problem = Problem::error(span, "a square's name is text, in a list or after its number");
                return self
                    .fail(problem.help("write `names = [\"Go\", \"Old Kent Road\"]` or `names = { 10 = \"Jail\" }`"));
            };
            if !(first..=last).contains(&number) {
                return self.fail(Problem::error(
                    span,
                    format!("there is no square {number}; the board has {first} to {last}"),
                ));
            }
            let index = (number - first) as usize;
            texts.resize(texts.len().max(index + 1), 0);
            texts[index] = self.intern(text);
        }
        Ok(texts)
    }

    /// A quoted square of a track or a ring.
    pub fn named_square(&mut self, name: &str, span: Span) -> Checked<Expr> {
        let named = self.game.board.iter().flat_map(|board| (board.first..).zip(&board.names));
        let named = Vec::from_iter(
            named.filter(|(_, text)| **text != 0).map(|(at, text)| (at, &self.game.texts[*text as usize])),
        );
        let found = Vec::from_iter(named.iter().filter(|(_, text)| *text == name).map(|(number, _)| *number));
        let problem = match found[..] {
            [number] => return self.square_at(Expr::Const(number), span),
            [] if named.is_empty() => Problem::error(span, "the squares of this board have numbers, not names")
                .help("write the number, without quotes"),
            [] => Problem::unknown(span, "square", name, self.candidates(&named).map(|(_, text)| text)),
            [one, other, ..] => Problem::error(span, format!("squares {one} and {other} are both called `{name}`"))
                .help("write the number of the one that is meant"),
        };
        self.fail(problem)
    }

    fn refuse_keys_of_other_shapes(&mut self, board: &model::Board, topology: Topology) {
        let (is_graph, is_grid) = (topology == Topology::Graph, self.is_grid());
        let has_rows = board.rows.is_some() || board.columns.is_some();
        let misplaced = [
            (
                board.side.as_ref().map(|key| key.span),
                topology != Topology::Grid(Tiling::Hexagon),
                "only a hexagon has a side; add `shape = \"hex\"`",
            ),
            (
                board.side.as_ref().map(|key| key.span),
                has_rows,
                "a hexagon has a `side` in place of `rows` and `columns`",
            ),
            (board.rows.as_ref().map(|key| key.span), !is_grid, "only a grid has rows; add `shape = \"grid\"`"),
            (board.columns.as_ref().map(|key| key.span), !is_grid, "only a grid has columns; add `shape = \"grid\"`"),
            (
                board.squares.as_ref().map(|key| key.span),
                is_grid,
                "a grid has `rows` and `columns` in place of `squares`",
            ),
            (board.names.as_ref().map(|key| key.span), is_grid, "the squares of a grid are called as in `c4`"),
            (board.routes.as_ref().map(|key| key.span), is_graph, "a graph has paths, and no routes"),
            (
                board.past_end.as_ref().map(|key| key.span),
                topology != Topology::TRACK && board.routes.is_none(),
                "only a track has an end to pass",
            ),
            (board.squares.as_ref().map(|key| key.span), is_graph, "a graph's squares are given in its maps"),
            (board.layout.as_ref().map(|key| key.span), is_graph, "a graph's tiles are given in its maps"),
            (board.names.as_ref().map(|key| key.span), is_graph, "a graph's squares are named in its maps"),
            (board.maps.keys().next().map(|key| key.span), !is_graph, "only a graph has maps"),
            (board.map.as_ref().map(|key| key.span), !is_graph, "only a graph has maps"),
        ];
        for (span, wrong, message) in misplaced {
            if let Some(span) = span
                && wrong
            {
                self.report(Problem::error(span, message));
            }
        }
    }

    fn extent(&mut self, board: &model::Board, topology: Topology, site: SiteId) -> Checked<Expr> {
        if topology == Topology::Graph {
            self.needed(&board.maps.first(), site, "maps", "add a `[board.maps.NAME]` with `squares` and `paths`")?;
            return board.map.as_ref().map_or(Ok(Expr::Const(0)), |map| self.setting(map, &Type::Enum(EnumId::MAP)));
        }
        if let (None, Some(layout)) = (&board.squares, &board.layout) {
            let count = Expr::Const(self.layout(layout)?.len() as Value);
            return self.within(count, 1, limits::SQUARES, "the number of squares", layout.span);
        }
        let squares = self.needed(&board.squares, site, "squares", "say how many there are, as in `squares = 100`")?;
        let count = self.setting(squares, &Type::Int)?;
        self.within(count, 1, limits::SQUARES, "the number of squares", squares.span)
    }

    /// The tiles on each line that has any. Codes need spaces between them only where they are longer than a letter.
    pub fn layout_lines(&mut self, layout: &At<String>) -> Checked<Vec<(Span, Vec<Value>)>> {
        let origin =
            crate::lang::syntax::Origin::of_toml_string(&self.set.sources.text(layout.span), layout.span.start);
        let tiles = self.game.members(EnumId::TILE).to_vec();
        let find = |code: &str| {
            tiles.iter().position(|tile| tile.name == code || tile.codes.iter().any(|known| known == code))
        };
        let (mut lines, mut at) = (Vec::<(Span, Vec<Value>)>::new(), 0);
        for word in layout.split_whitespace() {
            let gap = &layout[at..at + layout[at..].find(word).unwrap_or_default()];
            at += gap.len();
            if lines.is_empty() || gap.contains('\n') {
                let line = layout[at..].lines().next().unwrap_or_default();
                lines.push((origin.span(at, at + line.trim_end().len()), Vec::new()));
            }
            let codes: Vec<&str> =
                if find(word).is_some() { vec![word] } else { word.split_inclusive(|_| true).collect() };
            for code in codes {
                let Some(tile) = find(code) else {
                    let problem =
                        Problem::error(origin.span(at, at + code.len()), format!("no tile has the code `{code}`"));
                    return self.fail(problem.suggest(code, tiles.iter().map(|tile| tile.code())));
                };
                lines.last_mut().into_iter().for_each(|(_, tiles)| tiles.push(tile as Value));
                at += code.len();
            }
        }
        Ok(lines)
    }

    fn layout(&mut self, layout: &At<String>) -> Checked<Vec<Value>> {
        let found = Vec::from_iter(self.layout_lines(layout)?.into_iter().flat_map(|(_, tiles)| tiles));
        if let Some((first, last)) =
            self.declared.known_squares.filter(|(first, last)| last - first + 1 != found.len() as Value)
        {
            let message =
                format!("the layout has {} tiles, but the board has {} squares", found.len(), last - first + 1);
            let squares = self.file.board.iter().find_map(|board| board.squares.as_ref()).map(|squares| squares.span);
            let problem = Problem::error(layout.span, message).related(squares.unwrap_or_default(), "given here");
            return self.fail(problem.help("give `layout` under `[board]` one tile for each square"));
        }
        Ok(found)
    }

    pub fn check_tile_places(&mut self) {
        if self.game.board.is_none() {
            return;
        }
        for (tile, (name, at)) in self.file.tiles.iter().map(|(name, tile)| (name, &tile.at)).enumerate() {
            let Some(at) = at else { continue };
            let site = self.site(format!("tiles.{name}.at"), at.span);
            let squares = self.formula(site, |checker| {
                let node = checker.parse_setting(at)?;
                checker.allowing(crate::lang::typecheck::checker::Allowed::Chance, |checker| {
                    checker.one_or_many(&node, &Type::Square)
                })
            });
            self.game.board.iter_mut().for_each(|board| board.placed.push((tile as Value, squares)));
        }
    }
}
