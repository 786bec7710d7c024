//! Which files are inputs, and what their answers are called.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// What a file's own name says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `X.in`
    In,
    /// `inputX.txt`
    InputText,
    /// `01`
    Number,
    /// `X.ans`, `X.out`, `outputX.txt` or `01.a`
    Answer,
    /// Any other `X.txt`
    Text,
    Other,
}

impl Kind {
    pub fn of(file: &Path) -> Self {
        let stem = file.file_stem().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase();
        let is_number = !stem.is_empty() && stem.iter().all(u8::is_ascii_digit);
        match file.extension().map(|ending| ending.as_encoded_bytes().to_ascii_lowercase()).as_deref() {
            Some(b"in") => Self::In,
            Some(b"ans" | b"out") => Self::Answer,
            Some(b"a") if is_number => Self::Answer,
            Some(b"txt") if stem.starts_with(b"input") => Self::InputText,
            Some(b"txt") if stem.starts_with(b"output") => Self::Answer,
            Some(b"txt") => Self::Text,
            None if is_number => Self::Number,
            _ => Self::Other,
        }
    }
}

/// The folder that holds a file; empty for the current one, so that paths keep the user's spelling.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Looks names up whatever the case of their endings, and reads each folder once.
#[derive(Default)]
pub struct Folders {
    known: HashMap<PathBuf, Folder>,
}

struct Folder {
    real_path: PathBuf,
    names: HashMap<Vec<u8>, Vec<OsString>>,
}

impl Folders {
    fn get(&mut self, folder: &Path) -> &Folder {
        self.known.entry(folder.to_owned()).or_insert_with(|| {
            let path = Path::new(".").join(folder);
            let mut names = HashMap::<_, Vec<_>>::new();
            for entry in path.read_dir().into_iter().flatten().flatten() {
                names.entry(folded(&entry.file_name())).or_default().push(entry.file_name());
            }
            Folder { real_path: path.canonicalize().unwrap_or(path), names }
        })
    }

    /// The same for every way to reach a file's folder.
    pub fn identity(&mut self, file: &Path) -> PathBuf {
        self.get(folder_of(file)).real_path.join(file.file_name().unwrap_or_default())
    }

    /// The entry that has this path, as it is really spelt.
    pub fn find(&mut self, path: &Path) -> Option<PathBuf> {
        let name = path.file_name()?;
        let spellings = self.get(folder_of(path)).names.get(&folded(name))?;
        Some(path.with_file_name(spellings.iter().min_by_key(|spelling| (*spelling != name, *spelling))?))
    }

    fn is_called(&mut self, folder: &Path, name: &str) -> bool {
        let own_name = folder.file_name().or(self.get(folder).real_path.file_name());
        own_name.is_some_and(|own_name| own_name.eq_ignore_ascii_case(name))
    }

    pub fn holds_inputs(&mut self, folder: &Path) -> bool {
        self.is_called(folder, "input")
    }

    pub fn holds_answers(&mut self, folder: &Path) -> bool {
        self.is_called(folder, "output") && self.find(&beside(folder, "input")).is_some()
    }

    /// Where an input's answer may be. The first is the name that its layout expects.
    pub fn answer_paths(&mut self, input: &Path) -> Vec<PathBuf> {
        let (folder, name, kind) = (folder_of(input), input.file_name().unwrap_or_default(), Kind::of(input));
        let usual = ["ans", "out"].map(|ending| Path::new(name).with_extension(ending));
        let own = match kind {
            Kind::InputText => Some(PathBuf::from(output_name(name))),
            Kind::Number => Some(Path::new(name).with_extension("a")),
            _ => None,
        };
        let mut paths: Vec<PathBuf> = own.iter().chain(&usual).map(|name| folder.join(name)).collect();
        if self.holds_inputs(folder) {
            let output = beside(folder, "output");
            let output = self.find(&output).unwrap_or(output);
            let renamed = own.filter(|_| kind == Kind::InputText);
            let apart = renamed.into_iter().chain([name.into()]).chain(usual).map(|name| output.join(name));
            let at = if kind == Kind::In { paths.len() } else { 0 };
            paths.splice(at..at, apart);
        }
        // A file that is named on the command line may itself be called like an answer.
        paths.retain(|path| self.find(path).as_deref() != Some(input));
        paths
    }
}

fn beside(folder: &Path, name: &str) -> PathBuf {
    if folder.file_name().is_some() { folder.with_file_name(name) } else { folder.join("..").join(name) }
}

/// A name with the parts that a layout fixes in lower case. The rest keeps `a.in` and `A.in` apart.
fn folded(name: &OsStr) -> Vec<u8> {
    let mut bytes = name.as_encoded_bytes().to_vec();
    let ending = bytes.iter().rposition(|byte| *byte == b'.').unwrap_or(bytes.len());
    bytes[ending..].make_ascii_lowercase();
    for word in ["input", "output"] {
        if let Some(start) = bytes.get_mut(..word.len()).filter(|start| start.eq_ignore_ascii_case(word.as_bytes())) {
            start.make_ascii_lowercase();
        }
    }
    bytes
}

/// `outputX.txt` for `inputX.txt`.
fn output_name(input: &OsStr) -> OsString {
    let bytes = [b"output", &input.as_encoded_bytes()["input".len()..]].concat();
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}
