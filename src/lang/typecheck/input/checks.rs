//! What a field of the input must keep to: bounds, conditions and `distinct`.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Bounds, Check, Distinct, Segment, SiteId, Type};
use crate::lang::rulefile::At;
use crate::lang::rulefile::model::{self, Text};
use crate::lang::typecheck::checker::{Checked, Checker};

impl Checker<'_> {
    pub fn bounds(&mut self, bounds: &model::Bounds, item: &Type, site: SiteId) -> Bounds {
        if let Some(bound) = bounds.min.as_ref().or(bounds.max.as_ref())
            && !matches!(item, Type::Int | Type::Square | Type::Player)
        {
            self.report(
                Problem::error(bound.span, format!("{} has no lowest or highest value", self.describe(item)))
                    .help("list what is allowed in `among`"),
            );
        }
        let numbers = [&bounds.min, &bounds.max, &bounds.min_count, &bounds.max_count];
        let [min, max, min_count, max_count] =
            numbers.map(|bound| bound.as_ref().map(|bound| self.setting_formula(site, bound, &Type::Int)));
        let among = bounds.among.as_ref().map(|among| self.setting_formula(site, among, &item.clone().list()));
        Bounds { min, max, among, min_count, max_count }
    }

    pub fn check(&mut self, require: &Text, message: &Text, site: SiteId) -> Option<Check> {
        let require = require.as_ref()?;
        let test = self.formula(site, |checker| {
            checker.parse_expression(require).and_then(|node| checker.expect(&node, &Type::Bool))
        });
        let message = self.file_template(site, |checker| match message {
            Some(message) => checker.template(message),
            None => Ok(vec![Segment::Text(format!("this breaks the condition `{}`", require.trim()))]),
        });
        Some(Check { test, message })
    }

    pub fn distinct(&mut self, key: &At<String>, site: SiteId) -> Checked<Distinct> {
        // Here a brace starts a template, and not a record.
        if key.trim_start().starts_with('{') {
            let template = self.template(key)?;
            let part = |piece: &Segment| match piece {
                Segment::Value(expr, of, style) if !style.is_ratio => Some((expr.clone(), of.clone())),
                Segment::Value(pair, ..) => Some((pair.clone(), Type::Int.list())),
                Segment::Text(_) => None,
            };
            let parts =
                template.iter().filter_map(part).map(|(expr, of)| (self.formula(site, |_| Ok(expr)), of)).collect();
            return Ok(Distinct::Together(parts, self.file_template(site, |_| Ok(template))));
        }
        let node = self.parse_expression(key)?;
        let keys = self.expr(&node, None)?;
        let (list, of) = match keys.of {
            Type::List(item) => (keys.expr, *item),
            of => (self.list_of(vec![keys.expr]), of),
        };
        let list = self.references(list, &of);
        Ok(Distinct::Each(self.formula(site, |_| Ok(list)), of))
    }
}
