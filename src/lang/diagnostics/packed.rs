//! Tells an archive by its first bytes, so that a message can say what it is.

use super::Diagnostic;

/// Each kind, with the offset of its signature.
const SIGNATURES: [(&str, usize, &[u8]); 9] = [
    ("zip", 0, b"PK\x03\x04"),
    ("RAR", 0, b"Rar!\x1a\x07"),
    ("7z", 0, b"7z\xbc\xaf\x27\x1c"),
    ("gzip", 0, b"\x1f\x8b"),
    ("xz", 0, b"\xfd7zXZ\0"),
    ("bzip2", 4, b"1AY&SY"),
    ("zstd", 0, b"\x28\xb5\x2f\xfd"),
    ("tar", 257, b"ustar\0"),
    ("tar", 257, b"ustar  \0"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Packed(&'static str);

impl Packed {
    pub const ZIP: Self = Self("zip");
    /// Every signature lies within this many bytes.
    pub const HEAD_BYTES: u64 = 512;

    pub fn of(bytes: &[u8]) -> Option<Self> {
        let has = |offset: usize, signature| bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature));
        SIGNATURES.iter().find(|(_, offset, signature)| has(*offset, *signature)).map(|(kind, ..)| Self(kind))
    }

    pub fn refusal(self, name: impl std::fmt::Display) -> Diagnostic {
        let cause = match self {
            Self::ZIP => "it is a zip, where a text file is needed".to_owned(),
            Self(kind) => format!("it is packed with {kind}, and houserules reads only zips"),
        };
        Diagnostic::error(format!("cannot read {name}: {cause}")).help("unpack it first")
    }
}
