//! The JUnit XML that CI services read.

use std::io::{self, BufReader, Read};
use std::path::Path;

use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::{Reader, Writer};

use super::{Report, wording};
use crate::diagnostics::printable;
use crate::tools::check::{Judged, Status};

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

impl Report<'_> {
    pub fn junit(&self) -> io::Result<Vec<u8>> {
        let missing = if self.requires_answers { self.totals.unanswered } else { 0 };
        let suite = [
            ("name", legal(self.rules)),
            ("tests", self.cases.len().to_string()),
            ("failures", (self.totals.failed + missing).to_string()),
            ("errors", self.totals.errors.to_string()),
            ("skipped", (self.totals.no_answer - missing).to_string()),
        ];
        let suite = suite.each_ref().map(|(key, value)| (*key, value.as_str()));
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.create_element("testsuites").write_inner_content(|xml| {
            let cases = |xml: &mut Xml| self.cases.iter().try_for_each(|judged| self.test_case(xml, judged));
            xml.create_element("testsuite").with_attributes(suite).write_inner_content(cases).map(drop)
        })?;
        xml.get_mut().push(b'\n');
        Ok(xml.into_inner())
    }

    fn test_case(&self, xml: &mut Xml, judged: &Judged) -> io::Result<()> {
        let (name, class) = (legal(&wording::name(&judged.case.input)), class_name(self.rules));
        let element = xml.create_element("testcase").with_attributes([("name", &*name), ("classname", &*class)]);
        let (tag, kind, message) = match &judged.status {
            Status::Pass => return element.write_empty().map(drop),
            Status::Fail(failure) => ("failure", Some(wording::reason(failure)), wording::headline(judged, failure)),
            Status::Error(error) => ("error", Some("error"), error.summary.clone()),
            Status::NoAnswer if judged.is_blessed => ("skipped", None, "the answer has just been written".to_owned()),
            Status::NoAnswer => {
                let message = format!("there is no answer at {}", wording::name(&judged.case.answer));
                if self.requires_answers { ("failure", Some("no-answer"), message) } else { ("skipped", None, message) }
            }
        };
        let verdict = |xml: &mut Xml| {
            xml.create_element(tag)
                .with_attribute(("message", legal(&message).as_str()))
                .with_attributes(kind.map(|kind| ("type", kind)))
                .write_text_content(BytesText::new(&legal(&self.details(judged))))
                .map(drop)
        };
        element.write_inner_content(verdict).map(drop)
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
