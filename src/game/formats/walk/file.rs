//! The walk over a whole input: its own fields, and its games.

use super::{Read, Walk};
use crate::game::formats::feed::{Feed, Joint};
use crate::game::formats::refusal::Refusal;
use crate::game::{lay_board, lay_pieces, seat_players};
use crate::lang::diagnostics::{Diagnostic, Place};
use crate::lang::ir::{Field, Games, Gap, Input, ItemForm, SiteId, Slot, Target, Value};
use crate::vm::runtime::{Bookmark, Executable, Machine};

/// A game whose fields have been read.
pub struct GameStart {
    /// Counted from 1.
    pub number: u64,
    pub is_one_of_several: bool,
    pub place: Option<Place>,
    /// Where each item of a script of choices stands.
    pub moves: Vec<(SiteId, Option<Place>)>,
}

type OnGame<'a> = dyn FnMut(&mut Machine, GameStart) -> Result<(), Diagnostic> + 'a;

/// Calls `on_game` for each game, with the players seated and the board laid.
pub fn read_games(
    m: &mut Machine,
    executable: &Executable,
    feed: &mut impl Feed,
    on_game: &mut OnGame<'_>,
) -> Result<(), Diagnostic> {
    Walk::new(m, executable, feed).run(on_game)
}

impl<'a, F: Feed> Walk<'a, F> {
    pub fn run(&mut self, on_game: &mut OnGame<'_>) -> Result<(), Diagnostic> {
        let input = self.executable.game().input.as_ref();
        self.file(input, on_game).map_err(|refusal| self.diagnostic(refusal, None))
    }

    fn file(&mut self, input: Option<&'a Input>, on_game: &mut OnGame<'_>) -> Read<()> {
        let fields = input.map_or([].as_slice(), |input| &input.fields);
        let games = input.and_then(|input| input.games.as_ref());
        if let Some(slot) = input.and_then(|input| input.strict_slot) {
            self.m.state.set(slot, self.feed.is_strict().into());
        }
        let all = || fields.iter().chain(games.iter().flat_map(|games| &games.fields));
        if !all().any(|field| field.completes_players) {
            seat_players(self.m, self.executable)?;
        }
        if !all().any(|field| field.completes_board) {
            lay_board(self.m, self.executable)?;
        }
        self.top_fields(fields)?;
        match games {
            Some(games) if games.after.is_empty() => {
                self.games(games, &self.m.bookmark(), on_game).and_then(|()| self.feed.finish(self.gap))
            }
            Some(games) => self.games_and_more(games, on_game),
            None => {
                self.feed.finish(self.gap)?;
                lay_pieces(self.m, self.executable)?;
                let place = self.feed.place(0..self.feed.position());
                on_game(
                    self.m,
                    GameStart { number: 1, is_one_of_several: false, place, moves: std::mem::take(&mut self.moves) },
                )
                .map_err(Refusal::from)
            }
        }
    }

    /// Rules may read the fields after the games, so the games are first only read, and played on a second pass.
    fn games_and_more(&mut self, games: &'a Games, on_game: &mut OnGame<'_>) -> Read<()> {
        let (before, start, gap) = (self.m.bookmark(), self.feed.position(), self.gap);
        self.is_only_reading = true;
        self.games(games, &before, &mut |_, _| Ok(()))?;
        self.is_only_reading = false;
        self.m.go_back_to(&before);
        self.top_fields(&games.after)?;
        self.feed.finish(self.gap)?;
        if self.feed.rewind(start) {
            self.gap = gap;
            self.games(games, &self.m.bookmark(), on_game)?;
        }
        Ok(())
    }

    fn games(&mut self, games: &'a Games, shared: &Bookmark, on_game: &mut OnGame<'_>) -> Read<()> {
        self.gap = self.gap.max(Gap::Line);
        self.path.push((&games.list, None));
        self.repeat(&games.list, true, &mut |walk, index| {
            let (number, start) = (index as u64 + 1, walk.feed.position());
            walk.enter_item(Some(index));
            walk.game = Some(number);
            walk.m.go_back_to(shared);
            walk.m.state.set(Slot::GAME_NUMBER, number as Value);
            let shared_moves = walk.moves.len();
            walk.top_fields(&games.fields)?;
            if !walk.is_only_reading {
                lay_pieces(walk.m, walk.executable)?;
            }
            let place = walk.feed.place(start..walk.feed.position());
            on_game(walk.m, GameStart { number, is_one_of_several: true, place, moves: walk.moves.clone() })?;
            walk.moves.truncate(shared_moves);
            walk.enter_item(None);
            walk.game = None;
            Ok(())
        })
        .map_err(|refusal| self.word(refusal, None))?;
        self.path.clear();
        Ok(())
    }

    /// A die whose rolls come one by one starts with an empty script.
    fn begin_scripts(&mut self, field: &Field) {
        if let Some(Target::Roll(die)) = field.into {
            *self.m.script(die) = self.m.state.new_list(Vec::new());
        }
        if let ItemForm::Record(parts) = &field.shape {
            parts.iter().for_each(|(part, _)| self.begin_scripts(part));
        }
    }

    fn top_fields(&mut self, fields: &'a [Field]) -> Read<()> {
        fields.iter().for_each(|field| self.begin_scripts(field));
        let mut has_line = true;
        for field in fields {
            let start = self.feed.position();
            self.names.clear();
            self.field(field, Joint::Apart, &mut has_line)?;
            let seated = if field.completes_players { seat_players(self.m, self.executable) } else { Ok(()) };
            let laid =
                seated.and_then(|()| if field.completes_board { lay_board(self.m, self.executable) } else { Ok(()) });
            laid.map_err(|fault| Refusal::Because(start..self.feed.position(), self.m.diagnostic(&fault).message))?;
        }
        Ok(())
    }
}
