//! The messages for authors' mistakes. To add a case, add a rule file to tests/mistakes/.

use crate::harness::{folder, project};

#[test]
fn each_mistake_gets_its_reviewed_message() {
    let mut files: Vec<_> =
        std::fs::read_dir(project("tests/mistakes")).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.is_file());
    assert!(files.len() >= 40);
    for path in files {
        let scratch = folder().file("mine.toml", std::fs::read(&path).unwrap());
        // What `lint` finds only by playing is shown as `run` gives it.
        let linted = scratch.run("lint mine.toml --strict");
        let message = if linted.status == Some(0)
            || linted.stdout.starts_with("warning: 100 of")
            || linted.stdout.starts_with("warning: the first random")
        {
            scratch.run("run mine.toml --random --max-steps 100000").refused()
        } else {
            linted.status(1).stdout
        };
        insta::with_settings!({ snapshot_path => "../mistakes/messages", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), message);
        });
    }
}
