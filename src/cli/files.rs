//! Writes files whole or not at all.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfExists {
    Refuse,
    Replace,
}

pub fn write(path: &Path, content: &[u8], if_exists: IfExists) -> anyhow::Result<()> {
    let write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Created as any file is, so that it gets the usual permissions.
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(content)?;
        match if_exists {
            IfExists::Refuse => file.persist_noclobber(path)?,
            IfExists::Replace => file.persist(path)?,
        };
        std::io::Result::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
