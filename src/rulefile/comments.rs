//! Finds what a rule file's comments say about an entry, so that tools can repeat it.

use crate::diagnostics::{Sources, Span};

/// The comment at the end of the line on which `key` stands, or else the comment lines just above it.
pub fn comment_on(sources: &Sources, key: Span) -> Option<String> {
    let place = sources.place(key)?;
    let line = place.line_range();
    let text = &place.source.text;
    // A `#` starts the comment only if the quotes before it are closed.
    let closed = |before: &str| before.matches('"').count().is_multiple_of(2);
    let own = &text[line.clone()];
    if let Some((at, _)) = own.match_indices('#').find(|(at, _)| closed(&own[..*at])) {
        return Some(own[at + 1..].trim().to_owned());
    }
    let mut above: Vec<&str> =
        text[..line.start].lines().rev().map_while(|line| line.trim().strip_prefix('#')).map(str::trim).collect();
    above.reverse();
    (!above.is_empty()).then(|| above.join(" "))
}
