//! `routes`: the squares that each seat walks along.

use std::collections::HashSet;

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::Value;
use crate::lang::rulefile::{At, Data};
use crate::lang::syntax::Origin;
use crate::lang::typecheck::checker::{Checked, Checker};
use crate::limits;

impl Checker<'_> {
    pub fn check_routes(&mut self, routes: &At<Data>) -> Checked<Vec<Vec<Value>>> {
        let Some((first, last)) = self.declared.known_squares else {
            let problem = Problem::error(routes.span, "routes need a board whose size the rule file gives");
            return if self.problems.iter().any(Problem::is_error) { Ok(Vec::new()) } else { self.fail(problem) };
        };
        let written = self.names_in(routes);
        if written.len() as Value * (last - first + 1) > limits::ROUTE_ENTRIES {
            let message = format!("the routes, times the squares, pass the limit of {}", limits::ROUTE_ENTRIES);
            return self.fail(Problem::error(routes.span, message));
        }
        self.each(&written, Self::route)
    }

    fn route(&mut self, text: &At<String>) -> Checked<Vec<Value>> {
        let origin = Origin::of_toml_string(&self.set.sources.text(text.span), text.span.start);
        if text.contains(['{', '(']) {
            let problem =
                Problem::error(text.span, "a route is written out square by square, and is not an expression");
            return self.fail(problem.help("for other routes, write a variant that gives `routes` anew"));
        }
        let (mut route, mut seen, mut at) = (Vec::new(), HashSet::new(), 0);
        for word in text.split_whitespace() {
            at += text[at..].find(word).unwrap_or_default();
            let span = origin.span(at, at + word.len());
            at += word.len();
            let (from, to) = word.split_once('-').unwrap_or((word, word));
            let ends = (self.square_of_route(from, span)?, self.square_of_route(to, span)?);
            for square in self.straight_run(ends, span)? {
                if !seen.insert(square) {
                    let problem = Problem::error(span, "this route has been on one of these squares before");
                    return self
                        .fail(problem.help("a route has each square once, so that a square says how far along it is"));
                }
                route.push(square);
            }
        }
        if route.is_empty() { self.fail(Problem::error(text.span, "this route has no square")) } else { Ok(route) }
    }

    fn square_of_route(&mut self, word: &str, span: Span) -> Checked<Value> {
        let (first, last) = self.declared.known_squares.unwrap_or_default();
        match word.parse::<Value>() {
            _ if word.is_empty() => self.fail(
                Problem::error(span, "a run of squares needs both its ends")
                    .help("write it without spaces, as in `1-12`"),
            ),
            Ok(number) if self.is_grid() => self.square_of_grid(&number.to_string(), span).map(|_| number),
            Ok(number) if (first..=last).contains(&number) => Ok(number),
            Ok(number) => {
                self.fail(Problem::error(span, format!("there is no square {number}; the board has {first} to {last}")))
            }
            Err(_) => self.square_called(word, span).map(|square| square.constant().unwrap_or(first)),
        }
    }

    /// From one square to another, both included: by number, or on a grid along a row, a column or a diagonal.
    fn straight_run(&mut self, (from, to): (Value, Value), span: Span) -> Checked<Vec<Value>> {
        let (first, _) = self.declared.known_squares.unwrap_or_default();
        let Some(outline) = self.known_grid() else {
            return Ok((0..=(to - from).abs()).map(|step| from + step * (to - from).signum()).collect());
        };
        let [(column, row), end] = [from, to].map(|square| outline.place_of(square - first));
        let steps = (end.0 - column).abs().max((end.1 - row).abs());
        let leads_there = |(_, across, up): &&(_, Value, Value)| (column + steps * across, row + steps * up) == end;
        let Some((_, across, up)) = outline.tiling.directions().iter().find(leads_there) else {
            return self.fail(Problem::error(span, "these two squares are not in a straight line"));
        };
        let indices = (0..=steps).filter_map(|step| outline.index_of(column + step * across, row + step * up));
        Ok(indices.map(|index| first + index).collect())
    }
}
