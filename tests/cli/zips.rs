//! `check` on a `.zip` of tests.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::check::{statuses, with_files};
use crate::harness::{Folder, assert_has, folder, project};
use crate::packages::{KATTIS, LAYOUTS, four_cases};

fn zip(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let method = if content.as_ref().len() > 2 { CompressionMethod::Deflated } else { CompressionMethod::Stored };
        zip.start_file(name.as_ref(), SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn with_zip(bytes: Vec<u8>) -> Folder {
    with_files(&[]).file("t.zip", bytes)
}

/// Overwrites a field of an entry in the zip's directory.
fn patched(mut zip: Vec<u8>, entry: usize, offset: usize, value: u32) -> Vec<u8> {
    let start = (0..zip.len()).filter(|at| zip[*at..].starts_with(b"PK\x01\x02")).nth(entry).unwrap();
    zip[start + offset..][..4].copy_from_slice(&value.to_le_bytes());
    zip
}

const CHECKSUM: usize = 16;
const UNPACKED_SIZE: usize = 24;
const ONE_CASE: [(&str, &str); 2] = [("1.in", "1"), ("1.ans", "n is 1")];

#[test]
fn a_zip_gives_what_its_folder_gives() {
    let kattis = KATTIS.map(|(name, content)| (format!("t/{name}"), content.to_owned())).to_vec();
    for files in LAYOUTS.map(four_cases).into_iter().chain([kattis]) {
        let folder = files.iter().fold(with_zip(zip(&files)), |folder, (name, content)| folder.file(name, content));
        let [plain, zipped] = ["t", "t.zip"].map(|path| folder.run(&format!("check game.toml {path} --strict")));
        let unzipped = |text: &str| text.replace(&format!("t.zip{}", std::path::MAIN_SEPARATOR), "");
        assert_eq!(
            (zipped.status, unzipped(&zipped.stdout), unzipped(&zipped.stderr)),
            (plain.status, plain.stdout, plain.stderr)
        );
    }
}

#[test]
fn litter_and_odd_paths_change_nothing() {
    let files = [
        ("__MACOSX/in/._1.txt", "?"),
        ("in/.DS_Store", "?"),
        ("in\\1.txt", "\u{feff}1\r\n"),
        ("./out/1.txt", "n is 1\r\n"),
        ("../in/2.txt", "2"),
        ("/out/2.txt", "n is 2"),
    ];
    let outcome = with_files(&[]).file("T.ZIP", zip(&files)).run("check game.toml T.ZIP --json").status(0);
    assert_eq!(statuses(&outcome.json()), ["T.ZIP/in/1.txt pass", "T.ZIP/in/2.txt pass"]);
    assert_eq!(outcome.stderr, "");
}

#[test]
fn a_path_may_lead_into_a_zip() {
    let folder = with_zip(zip(&KATTIS));
    for path in ["t.zip/p/data/sample", "t.zip/p/data/sample/1.in", "t.zip/p/data/sample ./t.zip/p/data/sample/1.in"] {
        assert_has(&folder.run(&format!("check game.toml {path}")).ok(), "1 case: 1 passed");
    }
    assert_has(&folder.run("check game.toml t.zip/p/2.in").refused(), "the zip has no such file");
}

#[test]
fn the_replay_command_plays_an_input_in_a_zip() {
    let folder = with_zip(zip(&[("a/1.in", "2"), ("a/1.ans", "n is 1")]));
    let report = folder.run("check game.toml t.zip --json").status(1).json();
    let replay = report["cases"][0]["replay"].as_str().unwrap().strip_prefix("houserules ").unwrap();
    assert_eq!(folder.run(replay).status(0).stdout, "n is 2\n");
}

#[test]
fn simulate_reads_an_input_in_a_zip_and_does_not_write_over_that() {
    let bytes = zip(&[("a/1.in", "2")]);
    let folder = with_zip(bytes.clone());
    assert_eq!(folder.run("simulate game.toml t.zip/a/1.in --games 7 --json").status(0).json()["games"], 7);
    assert_has(&folder.run("simulate game.toml t.zip/a/1.in --html t.zip --force").refused(), "this command reads it");
    assert_eq!(std::fs::read(folder.path("t.zip")).unwrap(), bytes);
}

#[test]
fn nothing_is_written_into_a_zip_or_over_it() {
    let bytes = zip(&[("1.in", "1")]);
    let folder = with_zip(bytes.clone());
    assert_has(&folder.run("check game.toml t.zip --bless").refused(), "cannot write into t.zip");
    assert_has(&folder.run("check game.toml t.zip --junit t.zip --force").refused(), "this command reads it");
    assert_eq!(std::fs::read(folder.path("t.zip")).unwrap(), bytes);
}

#[test]
fn a_broken_zip_is_refused_and_a_broken_entry_is_an_error() {
    let good = zip(&ONE_CASE);
    for bytes in [Vec::new(), b"1\n".to_vec(), good[..good.len() / 2].to_vec(), zip(&[("1.in", "1"), ("./1.in", "2")])]
    {
        assert_has(&with_zip(bytes).run("check game.toml t.zip").refused(), "cannot read t.zip: ");
    }
    for (entry, offset, value, cause) in [
        (0, CHECKSUM, 7, "1.in: "),
        (1, UNPACKED_SIZE, 2, "1.ans: "),
        (0, UNPACKED_SIZE, (64 << 20) + 1, "limit of 64 MiB"),
        (1, UNPACKED_SIZE, (256 << 20) + 1, "limit of 256 MiB"),
    ] {
        let report =
            with_zip(patched(good.clone(), entry, offset, value)).run("check game.toml t.zip --json").status(1).json();
        assert_eq!(report["errors"], 1);
        assert_has(report["cases"][0]["message"].as_str().unwrap(), cause);
    }
}

#[test]
fn the_unpacked_size_is_limited() {
    let stating = |excess: u32| {
        let bytes = zip(&[&ONE_CASE[..], &[("a.pdf", "pdf"), ("b.pdf", "pdf")]].concat());
        let bytes = patched(patched(bytes, 2, UNPACKED_SIZE, 1 << 31), 3, UNPACKED_SIZE, (1 << 31) - 7 + excess);
        with_zip(bytes).run("check game.toml t.zip")
    };
    assert_has(&stating(0).ok(), "1 passed");
    assert_has(&stating(1).refused(), "limit of 4 GiB");
}

#[test]
fn the_entries_and_their_depth_are_limited() {
    let with_more = |names: Vec<String>| {
        let files: Vec<_> = names.iter().map(|name| (name.as_str(), "")).chain(ONE_CASE).collect();
        with_zip(zip(&files)).run("check game.toml t.zip")
    };
    let hidden = |count: usize| (0..count).map(|number| format!(".{number}")).collect();
    assert_has(&with_more(hidden(99_998)).ok(), "1 passed");
    assert_has(&with_more(hidden(99_999)).refused(), "limit of 100000 entries");
    assert_has(&with_more(vec!["a/".repeat(63) + "x"]).ok(), "1 passed");
    assert_has(&with_more(vec!["a/".repeat(64) + "x"]).refused(), "limit of 64 parts");
}

/// Gives entries a name that the library would not write, such as a second of its kind or one in Shift JIS.
fn renamed(mut zip: Vec<u8>, old: &str, new: &[u8]) -> Vec<u8> {
    while let Some(at) = zip.windows(old.len()).position(|part| part == old.as_bytes()) {
        zip[at..at + old.len()].copy_from_slice(new);
    }
    zip
}

#[test]
fn zips_as_setters_made_them_give_every_case() {
    for (game, name, status, summary) in [
        ("sugoroku", "shift-jis-name-drops-a-failing-case", 1, "2 cases: 1 passed, 1 failed"),
        ("sugoroku", "sol-answers-ignored", 1, "1 case: 0 passed, 1 failed"),
        ("sugoroku", "inp-ending-not-found", 0, "1 case: 1 passed, 0 failed"),
        ("estates", "dupdir", 0, "1 case: 1 passed, 0 failed"),
    ] {
        let path = project(&format!("tests/zips/{name}.zip"));
        let text = folder().run_with(&["check", game, path.to_str().unwrap()]).status(status).stdout;
        assert!(text.ends_with(&format!("{summary}, 0 errors, 0 without an answer\n")), "{text}");
    }
}

#[test]
fn a_backslash_that_is_half_of_a_letter_parts_no_folders() {
    // In Shift JIS: two letters, a narrow and a wide one, and two whose bytes happen to be UTF-8. Then one in Big5.
    for letters in [b"\x95\\\x94\\", b"a\xb1\x83\\", b"\xe3\x81\x95\\", b"ab\xb3\\"] {
        for (input, answer) in [("QQQQ.in", "QQQQ.ans"), ("in\\QQQQ", "out\\QQQQ"), ("QQQQ/1.in", "QQQQ/1.ans")] {
            let folder = with_zip(renamed(zip(&[(input, "2"), (answer, "n is 1")]), "QQQQ", letters));
            let report = folder.run("check game.toml t.zip --json").status(1).json();
            assert_eq!((&report["failed"], &report["unused_files"]), (&json!(1), &json!([])), "{input}");
            let input = report["cases"][0]["input"].as_str().unwrap();
            assert_eq!(folder.run_with(&["run", "game.toml", input]).ok(), "n is 2\n");
        }
    }
    let folder = with_zip(zip(&[("入力\\1.in", "1"), ("入力\\1.ans", "n is 1")]));
    assert_eq!(statuses(&folder.run("check game.toml t.zip --json").json()), ["t.zip/入力/1.in pass"]);
}

#[test]
fn no_entry_hides_another() {
    let with_more = |names: [&str; 2]| zip(&[&ONE_CASE[..], &names.map(|name| (name, "2"))].concat());
    for bytes in [
        renamed(with_more(["2.in", "Q.in"]), "Q.in", b"2.in"),
        // The same letter in UTF-8 and in the code page of DOS.
        renamed(with_more(["é.in", "Q.in"]), "Q.in", b"\x82.in"),
        with_more(["a/2.in", "a\\2.in"]),
        with_more(["2.in", "../2.in"]),
        with_more(["2.in", "2.in/3.in"]),
    ] {
        assert_has(&with_zip(bytes).run("check game.toml t.zip").refused(), "two of its entries have the name");
    }
}

#[test]
fn entries_that_a_zip_does_not_count_are_not_lost() {
    let mut bytes = zip(&[&ONE_CASE[..], &[("2.in", "2"), ("2.ans", "n is 1")]].concat());
    let counts = bytes.len() - 14;
    bytes[counts..counts + 4].copy_from_slice(&[2, 0, 2, 0]);
    assert_has(&with_zip(bytes).run("check game.toml t.zip").refused(), "damaged");
}

#[test]
fn other_archives_are_told_by_their_content() {
    let rar = std::fs::read(project("tests/zips/rar-renamed-as.zip")).unwrap();
    let tar = |signature: &[u8]| [&[0; 257], signature, &[0; 300]].concat();
    for (kind, bytes) in [
        ("RAR", rar),
        ("7z", b"7z\xbc\xaf\x27\x1c\0\x04".to_vec()),
        ("gzip", b"\x1f\x8b\x08\0".to_vec()),
        ("xz", b"\xfd7zXZ\0\0".to_vec()),
        ("bzip2", b"BZh91AY&SY\x01".to_vec()),
        ("zstd", b"\x28\xb5\x2f\xfd\x04".to_vec()),
        ("tar", tar(b"ustar\0")),
        ("tar", tar(b"ustar  \0")),
    ] {
        for (command, name) in [("check", "t.zip"), ("check", "t.tar.gz"), ("run", "t")] {
            let error = with_files(&[]).file(name, &bytes).run(&format!("{command} game.toml {name}")).refused();
            assert_has(
                &error,
                &format!("cannot read {name}: it is packed with {kind}, and houserules reads only zips"),
            );
            assert_has(&error, "unpack it");
        }
    }
    assert_has(&with_files(&[]).file("t.rar", zip(&ONE_CASE)).run("check game.toml t.rar").ok(), "1 passed");
}
