//! Small pieces of phrasing that many messages share.

/// The known name that `wrong` is most likely a slip for.
pub fn closest<'a, S: AsRef<str>>(wrong: &str, known: &'a [S]) -> Option<&'a str> {
    let lower = shorten(wrong).to_lowercase();
    let allowed = (lower.chars().count() / 3).clamp(1, 4);
    let others = || known.iter().map(AsRef::as_ref).filter(|name| *name != wrong);
    let by_spelling = others()
        .filter_map(|name| Some((distance_within(allowed, &lower, &shorten(name).to_lowercase())?, name)))
        .filter(|(distance, _)| *distance < lower.chars().count())
        .min_by_key(|(distance, _)| *distance);
    let extends = |long: &str, short: &str| short.len() >= 3 && (long.starts_with(short) || long.ends_with(short));
    by_spelling.map(|(_, name)| name).or_else(|| others().find(|name| extends(name, &lower) || extends(&lower, name)))
}

/// The number of slips between two names, if it is at most `allowed`. Working that out takes the square of their
/// length, so what they share at both ends is left out, and names that differ in too many letters are not tried.
fn distance_within(allowed: usize, a: &str, b: &str) -> Option<usize> {
    let same = |(x, y): (char, char)| (x == y).then_some(x.len_utf8());
    let start: usize = a.chars().zip(b.chars()).map_while(same).sum();
    let (a, b) = (&a[start..], &b[start..]);
    let end: usize = a.chars().rev().zip(b.chars().rev()).map_while(same).sum();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    let mut surplus = [0_i16; 128];
    a.chars().for_each(|letter| surplus[letter as usize % 128] += 1);
    b.chars().for_each(|letter| surplus[letter as usize % 128] -= 1);
    let unmatched: usize = surplus.iter().map(|count| usize::from(count.unsigned_abs())).sum();
    (unmatched <= 2 * allowed).then(|| strsim::osa_distance(a, b)).filter(|distance| *distance <= allowed)
}

/// The names to suggest from, after this many mistakes. Comparing every name with every other would take minutes.
pub fn candidates<I: IntoIterator>(mistakes: usize, known: I) -> impl Iterator<Item = I::Item> {
    known.into_iter().take(if mistakes < crate::limits::SUGGESTIONS { usize::MAX } else { 0 })
}

/// "`a`, `b` or `c`"
pub fn one_of<S: AsRef<str>>(names: &[S]) -> String {
    const SHOWN: usize = 30;
    let mut quoted: Vec<String> = names.iter().take(SHOWN).map(|name| format!("`{}`", name.as_ref())).collect();
    if names.len() > SHOWN {
        quoted.push(format!("{} more", names.len() - SHOWN));
    }
    match quoted.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

/// "1 game", "2 games"
pub fn plural(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Spells out the characters that a terminal would obey instead of show.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\n' && c != '\t' {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The start of a text that may be too long to quote.
pub fn shorten(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((at, _)) => format!("{}...", &text[..at]),
        None => text.to_owned(),
    }
}

/// Help for a line that cannot be read, if it has a space that only looks like a plain one.
pub fn special_space(line: &str) -> Option<String> {
    let space = line.chars().find(|c| (c.is_whitespace() && !c.is_ascii()) || matches!(c, '\u{200b}' | '\u{feff}'))?;
    let name = if matches!(space, '\u{a0}' | '\u{202f}') { "a no-break space" } else { "a special space" };
    let code = u32::from(space);
    Some(format!("this line holds {name} (U+{code:04X}), as text copied from a web page often does; type it again"))
}
