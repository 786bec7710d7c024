//! Patterns for the paths of a rule file, such as `tiles|roles.*.rules`.

/// Every key of every file is tried against many of these, so each knows what rules most paths out at once.
#[derive(Clone, Copy)]
pub struct Pattern {
    text: &'static str,
    keys: usize,
    /// A bit for each letter that the first key may start with.
    initials: u32,
}

const fn bit_of(letter: u8) -> u32 {
    1 << (letter % 32)
}

/// Its first key cannot be `*`.
pub const fn pattern(text: &'static str) -> Pattern {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let (mut keys, mut initials) = (1, bit_of(bytes[0]));
    while at < bytes.len() {
        match bytes[at] {
            b'.' => keys += 1,
            b'|' if keys == 1 => initials |= bit_of(bytes[at + 1]),
            _ => {}
        }
        at += 1;
    }
    Pattern { text, keys, initials }
}

impl Pattern {
    #[inline]
    pub fn fits(&self, path: &[impl AsRef<str>]) -> bool {
        path.len() == self.keys
            && path[0].as_ref().bytes().next().is_some_and(|initial| self.initials & bit_of(initial) != 0)
            && path.iter().zip(self.text.as_bytes().split(|byte| *byte == b'.')).all(|(key, part)| {
                part == b"*" || part.split(|byte| *byte == b'|').any(|name| name == key.as_ref().as_bytes())
            })
    }
}
