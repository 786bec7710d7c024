//! The JUnit XML that CI services read.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Report, wording};
use crate::diagnostics::printable;
use crate::tools::check::{Judged, Status};

type Xml = Writer<Vec<u8>>;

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
        let (name, class) = (legal(&wording::name(&judged.case.input)), legal(self.rules));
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

/// XML has no way to write control characters or these two, not even escaped.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
