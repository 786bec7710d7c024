//! The JUnit XML that CI services read.

use std::io::{self, BufReader, Read};
use std::path::Path;

use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::{Reader, Writer};

use super::{Report, invalid, wording};
use crate::judge::check::{Judged, Reception, Status, Tried};
use crate::lang::diagnostics::printable;

type Xml = Writer<Vec<u8>>;

/// The root element of a report starts within this many bytes.
const PROLOGUE_BYTES: u64 = 64 << 10;

/// Whether a file is a JUnit report, or is empty, so that nothing is lost with it.
pub fn is_junit(file: impl Read) -> bool {
    let (mut xml, mut buffer) = (Reader::from_reader(BufReader::new(file.take(PROLOGUE_BYTES))), Vec::new());
    loop {
        match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(root) | Event::Empty(root)) => {
                return matches!(root.name().as_ref(), "testsuites" | "testsuite");
            }
            Ok(Event::Decl(_) | Event::Comment(_) | Event::PI(_) | Event::DocType(_)) => {}
            Ok(Event::Text(text)) if text.trim().is_empty() => {}
            Ok(Event::Eof) => return xml.buffer_position() == 0,
            _ => return false,
        }
    }
}

struct TestCase<'a> {
    input: &'a Path,
    /// `None` if it passed.
    remark: Option<Remark>,
}

struct Remark {
    kind: RemarkKind,
    message: String,
    details: String,
}

enum RemarkKind {
    /// With its type.
    Failure(&'static str),
    Error,
    Skipped,
}

impl RemarkKind {
    fn tag_and_type(&self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Failure(reason) => ("failure", Some(reason)),
            Self::Error => ("error", Some("error")),
            Self::Skipped => ("skipped", None),
        }
    }
}

impl Report<'_> {
    pub fn junit(&self) -> io::Result<Vec<u8>> {
        let invalid = if self.is_strict { self.invalid_inputs } else { &[] };
        let invalid = invalid.iter().map(TestCase::of_invalid);
        let cases: Vec<_> = self.cases.iter().map(|judged| self.test_case(judged)).chain(invalid).collect();
        let remarks = || cases.iter().filter_map(|case| case.remark.as_ref());
        let count = |tag| remarks().filter(|remark| remark.kind.tag_and_type().0 == tag).count().to_string();
        let suite = [
            ("name", legal(self.rules)),
            ("tests", cases.len().to_string()),
            ("failures", count("failure")),
            ("errors", count("error")),
            ("skipped", count("skipped")),
        ];
        let (suite, class) = (suite.each_ref().map(|(key, value)| (*key, value.as_str())), class_name(self.rules));
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.create_element("testsuites").write_inner_content(|xml| {
            let cases = |xml: &mut Xml| cases.iter().try_for_each(|case| case.write(xml, &class));
            xml.create_element("testsuite").with_attributes(suite).write_inner_content(cases).map(drop)
        })?;
        xml.get_mut().push(b'\n');
        Ok(xml.into_inner())
    }

    fn test_case<'a>(&self, judged: &'a Judged) -> TestCase<'a> {
        let input = &judged.case.input;
        let (kind, message) = match &judged.status {
            Status::Pass => return TestCase { input, remark: None },
            Status::Fail(failure) => {
                (RemarkKind::Failure(wording::reason(failure)), wording::headline(Some(&judged.case), failure))
            }
            Status::Error(error) => (RemarkKind::Error, error.summary.clone()),
            Status::NoAnswer if judged.is_blessed => {
                (RemarkKind::Skipped, "the answer has just been written".to_owned())
            }
            Status::NoAnswer => {
                let kind = if self.requires_answers { RemarkKind::Failure("no-answer") } else { RemarkKind::Skipped };
                (kind, format!("there is no answer at {}", wording::name(&judged.case.answer)))
            }
        };
        TestCase { input, remark: Some(Remark { kind, message, details: self.details(judged) }) }
    }
}

impl<'a> TestCase<'a> {
    fn of_invalid(tried: &'a Tried) -> Self {
        let kind = match tried.reception {
            Reception::Refused(_) => None,
            Reception::Accepted => Some(RemarkKind::Failure("accepted")),
            Reception::Error(_) => Some(RemarkKind::Error),
        };
        let remark =
            |kind| Remark { kind, message: invalid::message(tried).to_owned(), details: invalid::details(tried) };
        Self { input: &tried.input, remark: kind.map(remark) }
    }

    fn write(&self, xml: &mut Xml, class: &str) -> io::Result<()> {
        let name = legal(&wording::name(self.input));
        let element = xml.create_element("testcase").with_attributes([("name", &*name), ("classname", class)]);
        let Some(Remark { kind, message, details }) = &self.remark else { return element.write_empty().map(drop) };
        let (tag, kind) = kind.tag_and_type();
        let remark = |xml: &mut Xml| {
            xml.create_element(tag)
                .with_attribute(("message", legal(message).as_str()))
                .with_attributes(kind.map(|kind| ("type", kind)))
                .write_text_content(BytesText::new(&legal(details)))
                .map(drop)
        };
        element.write_inner_content(remark).map(drop)
    }
}

/// Jenkins takes all before a dot for the name of a package.
fn class_name(rules: &str) -> String {
    legal(&Path::new(rules).file_stem().unwrap_or_default().to_string_lossy()).replace('.', "_")
}

/// XML has no way to write control characters or these two, not even escaped.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
