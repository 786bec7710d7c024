//! Notes which bounds an input touches, when coverage is measured.

use super::{Read, Walk};
use crate::game::formats::domain::{Domain, lengths};
use crate::game::formats::feed::Feed;
use crate::lang::ir::{Bound, Field, Type, Value};
use crate::vm::runtime::Feature;

impl<F: Feed> Walk<'_, F> {
    #[cold]
    pub fn note_value(&mut self, field: &Field, value: Value) -> Read<()> {
        let domain = Domain::new(self.m, self.executable, field, &field.read_bounds(true))?;
        let sort = match field.item_type {
            Type::Text => 0,
            Type::Enum(_) => value as u64,
            _ => Feature::magnitude(value),
        };
        self.note(field, [(Bound::Min, value <= domain.min), (Bound::Max, value >= domain.max)], sort);
        Ok(())
    }

    #[cold]
    pub fn note_length(&mut self, field: &Field, length: usize) -> Read<()> {
        let allowed = lengths(self.m, self.executable, &field.read_bounds(true))?;
        let ends = [(Bound::MinCount, length <= allowed.start), (Bound::MaxCount, length + 1 >= allowed.end)];
        self.note(field, ends, !Feature::magnitude(length as Value));
        Ok(())
    }

    fn note(&mut self, field: &Field, ends: [(Bound, bool); 2], sort: u64) {
        let Some(sightings) = &mut self.m.observer.sightings else { return };
        sightings.marks.add(Feature::of([field.site.0.into(), sort, 1]));
        for (bound, _) in ends.into_iter().filter(|(_, is_touched)| *is_touched) {
            sightings.touch(field.site, bound);
        }
    }
}
