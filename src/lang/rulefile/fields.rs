//! Settings for the fields of cards and of the members of enumerations, such as `smithy.cost=5`.

use indexmap::IndexSet;

use super::{At, Data, Named, RuleSet, inside};

pub struct MemberField<'s> {
    /// The type, the member and the field.
    pub path: [&'s str; 3],
    /// The keys that lead to the member in a rule file.
    pub keys: Vec<&'s str>,
    /// As the files give it.
    pub value: Data,
    /// Of a card that is written as just that number, which a variant's table would replace.
    pub bare_copies: Option<&'s Data>,
}

/// A member, with the table that it is in.
struct Member<'s> {
    kind: &'s str,
    name: &'s str,
    all: &'s Named<At<Data>>,
    /// The enumeration or the pack.
    group: &'s str,
    /// For a card, how often its pack has one that doesn't say.
    usual_copies: Option<Data>,
}

impl<'s> Member<'s> {
    fn fields(&self) -> IndexSet<&'s str> {
        let keys = self.all.values().filter_map(|member| member.as_table()).flat_map(|fields| fields.keys());
        let fields = keys.map(|key| key.as_str()).filter(|key| !["code", "title"].contains(key));
        fields.chain(self.usual_copies.is_some().then_some("copies")).collect()
    }

    fn value(&self, field: &str) -> Data {
        let own = &self.all[self.name].value;
        match (own.get(field), &self.usual_copies) {
            (Some(given), _) => given.value.clone(),
            (None, Some(_)) if field == "copies" && own.as_table().is_none() => own.clone(),
            (None, Some(copies)) if field == "copies" => copies.clone(),
            _ => match self.all.values().find_map(|other| other.get(field)).map(|other| &other.value) {
                Some(Data::Bool(_)) => Data::Bool(false),
                Some(Data::Text(_)) => Data::Text(String::new()),
                Some(Data::List(_)) => Data::List(Vec::new()),
                _ => Data::Number(0),
            },
        }
    }
}

impl RuleSet {
    fn members(&self) -> Vec<Member<'_>> {
        let enums = self
            .file
            .enums
            .iter()
            .filter_map(|(kind, all)| Some((kind.as_str(), kind.as_str(), all.as_table()?, None)));
        let packs = self.file.packs.iter().filter_map(|(name, pack)| {
            let copies = pack.copies.as_ref().map_or(Data::Number(1), |copies| copies.value.clone());
            Some(("card", name.as_str(), pack.cards.as_ref()?.as_table()?, Some(copies)))
        });
        let mut members = Vec::new();
        for (kind, group, all, copies) in enums.chain(packs) {
            members.extend(all.keys().map(|name| Member { kind, name, all, group, usual_copies: copies.clone() }));
        }
        members
    }

    /// What `MEMBER.FIELD` or `TYPE.MEMBER.FIELD` names, if that is just one field, and no parameter.
    pub fn member_field(&self, name: &str) -> Option<MemberField<'_>> {
        let (holder, field) = name.rsplit_once('.')?;
        if inside::parameter_in(&self.file, name).is_some() {
            return None;
        }
        let is_meant =
            |member: &Member<'_>| member.name == holder || holder.split_once('.') == Some((member.kind, member.name));
        let mut found = self.members().into_iter().filter(is_meant).filter_map(|member| {
            let field = *member.fields().get(field)?;
            let keys = match member.usual_copies {
                Some(_) => vec!["packs", member.group, "cards", member.name],
                None => vec!["enums", member.group, member.name],
            };
            let bare_copies = Some(&member.all[member.name].value).filter(|own| own.as_table().is_none());
            Some(MemberField { path: [member.kind, member.name, field], keys, value: member.value(field), bare_copies })
        });
        let first = found.next()?;
        if found.next().is_some() { None } else { Some(first) }
    }

    /// Names to offer for a wrong one: the fields of its member, or its field of each member.
    pub fn settable_fields(&self, wrong: &str) -> Vec<String> {
        let Some((holder, field)) = wrong.rsplit_once('.') else { return Vec::new() };
        let members = self.members();
        let named = Vec::from_iter(members.iter().filter(|member| holder.rsplit('.').next() == Some(member.name)));
        match named[..] {
            [] => members.iter().map(|member| format!("{}.{field}", member.name)).collect(),
            [only] => only.fields().iter().map(|field| format!("{}.{field}", only.name)).collect(),
            _ => named.iter().map(|member| format!("{}.{}.{field}", member.kind, member.name)).collect(),
        }
    }
}
