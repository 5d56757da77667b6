//! One edit of one record while it is put together. Every limit on a record is checked here.

use std::collections::BTreeMap;

use agents_shared::{EntryId, RecordId, codec, limits};

use crate::{
    Event, Invalid,
    record::{Content, Edit, Kind, Op, Register, collide, diff},
};

/// The value of a register that only needs to have one.
pub(crate) const ON: &str = "on";

pub(crate) struct Patch {
    pub(crate) kind: Kind,
    pub(crate) id: RecordId,
    /// The record as it is now.
    pub(crate) latest: Content,
    /// The record as the writer saw it, if that is an earlier revision. The edit then branches from
    /// there, and merges as if it came from a machine that had been offline.
    pub(crate) stale: Option<Content>,
    previous: Vec<EntryId>,
    writes: BTreeMap<Register, Option<String>>,
    body: Option<String>,
}

impl Patch {
    pub(crate) fn new(kind: Kind, id: RecordId, latest: Content, previous: Vec<EntryId>) -> Self {
        Self { kind, id, latest, stale: None, previous, writes: BTreeMap::new(), body: None }
    }

    pub(crate) fn creating(kind: Kind, id: RecordId) -> Self {
        Self::new(kind, id, Content::default(), Vec::new())
    }

    pub(crate) fn is_creation(&self) -> bool {
        self.previous.is_empty()
    }

    /// What the writer was looking at.
    pub(crate) fn seen(&self) -> &Content {
        self.stale.as_ref().unwrap_or(&self.latest)
    }

    /// The record once this is written, but for a body that has yet to merge.
    pub(crate) fn after(&self) -> Content {
        let mut after = self.latest.clone();
        after
            .registers
            .extend(self.writes.iter().map(|(to, value)| (to.clone(), vec![value.clone()])));
        if let Some(body) = &self.body {
            after.body.clone_from(body);
        }
        after
    }

    /// A field once this is written.
    pub(crate) fn value(&self, field: &str) -> Option<&str> {
        let written = self.writes.get(&Register::field(field));
        written.map_or_else(|| self.latest.text(field), Option::as_deref)
    }

    pub(crate) fn touches(&self, field: &str) -> bool {
        self.writes.contains_key(&Register::field(field))
    }

    pub(crate) fn write(&mut self, register: Register, value: Option<impl ToString>) {
        if value.is_some() || self.latest.registers.contains_key(&register) {
            self.writes.insert(register, value.map(|value| value.to_string()));
        } else {
            self.writes.remove(&register);
        }
    }

    /// Gives a field a value, if there is one to give.
    pub(crate) fn set(&mut self, field: &str, value: Option<impl ToString>) {
        if value.is_some() {
            self.write(Register::field(field), value);
        }
    }

    pub(crate) fn clear(&mut self, field: &str) {
        self.write(Register::field(field), None::<&str>);
    }

    /// Sets a field from what someone typed, if they typed anything. `none` or nothing clears it.
    pub(crate) fn typed<T: ToString, E>(
        &mut self,
        field: &str,
        typed: &Option<String>,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<(), E> {
        if let Some(typed) = typed {
            let value = (!means_none(typed)).then(|| parse(typed.trim())).transpose()?;
            self.write(Register::field(field), value);
        }
        Ok(())
    }

    /// [`Self::typed`], for a field that takes any text of up to `limit` bytes.
    pub(crate) fn text(
        &mut self,
        field: &'static str,
        typed: &Option<String>,
        limit: usize,
    ) -> Result<(), Invalid> {
        self.typed(field, typed, |text| line(field, text, limit).map(str::to_owned))
    }

    /// Sets a field that cannot be cleared, and that a new record needs.
    pub(crate) fn required(
        &mut self,
        field: &'static str,
        typed: &Option<String>,
        limit: usize,
    ) -> Result<(), Invalid> {
        let typed = typed.as_deref().or(self.is_creation().then_some(""));
        self.set(field, typed.map(|text| line(field, text, limit)).transpose()?);
        Ok(())
    }

    /// Adds to a set and removes from it.
    pub(crate) fn toggle(
        &mut self,
        on: impl IntoIterator<Item = Register>,
        off: impl IntoIterator<Item = Register>,
    ) -> Result<(), Invalid> {
        on.into_iter().for_each(|register| self.write(register, Some(ON)));
        for register in off {
            if self.writes.get(&register).is_some_and(Option::is_some) {
                return Err(Invalid::Contradiction(register.to_string()));
            }
            self.write(register, None::<&str>);
        }
        Ok(())
    }

    /// [`Self::toggle`], for texts.
    pub(crate) fn toggle_texts(
        &mut self,
        list: &'static str,
        on: &[String],
        off: &[String],
    ) -> Result<(), Invalid> {
        let items = |texts: &[String]| -> Result<Vec<_>, Invalid> {
            let item = |text: &String| Ok(Register::item(list, line(list, text, limits::TITLE)?));
            texts.iter().map(item).collect()
        };
        self.toggle(items(on)?, items(off)?)
    }

    /// [`Self::toggle`], for labels. Another case is the same label.
    pub(crate) fn toggle_labels(&mut self, on: &[String], off: &[String]) -> Result<(), Invalid> {
        let labels = |texts: &[String]| -> Result<Vec<_>, Invalid> {
            let label = |text: &String| {
                let typed = line("label", text, limits::NAME)?;
                let known =
                    self.latest.labels().find(|on| on.to_lowercase() == typed.to_lowercase());
                Ok(Register::Label(known.unwrap_or(typed).into()))
            };
            texts.iter().take(limits::CHANGES + 1).map(label).collect()
        };
        let (on, off) = (labels(on)?, labels(off)?);
        self.toggle(on, off)
    }

    /// The body that further changes build on.
    pub(crate) fn body(&self) -> &str {
        self.body.as_ref().unwrap_or(&self.seen().body)
    }

    pub(crate) fn set_body(&mut self, body: Option<impl Into<String>>) {
        self.body = body.map(Into::into).or(self.body.take());
    }

    fn overtaken(&self, what: impl ToString) -> Invalid {
        Invalid::Stale { what: what.to_string(), seen: self.seen().revision.to_string() }
    }

    /// The event, unless nothing changes.
    pub(crate) fn finish(mut self) -> Result<Option<Event>, Invalid> {
        if let Some(stale) = &self.stale {
            // What someone else has set to the very same value needs no second write.
            let latest = &self.latest;
            self.writes.retain(|to, value| latest.registers.get(to) != Some(&vec![value.clone()]));
            let was_changed = |to: &&Register| stale.registers.get(to) != latest.registers.get(to);
            if let Some(register) = self.writes.keys().find(was_changed) {
                return Err(self.overtaken(format_args!("`{register}`")));
            }
        }
        if self.writes.len() > limits::CHANGES {
            return Err(Invalid::TooMany);
        }
        let (old, new) = (&self.seen().body, self.body());
        let merged_size = (self.latest.body.len() + new.len()).saturating_sub(old.len());
        // Merges can leave a body over the limit, and it must still be possible to shorten that.
        if new.len() > old.len() && merged_size.max(new.len()) > limits::TEXT {
            let size = merged_size.max(new.len());
            return Err(Invalid::TooLong { what: "body", size, limit: limits::TEXT });
        }
        let mut splices = if self.body.is_some() { diff(old, new) } else { Vec::new() };
        if self.stale.is_some() && new == self.latest.body {
            // A repeated request must not insert its text a second time.
            splices.clear();
        } else if !splices.is_empty()
            && self.stale.is_some()
            && collide(&splices, &diff(old, &self.latest.body))
        {
            return Err(self.overtaken("the same place in the body"));
        }

        let sets = self.writes.into_iter().map(|(register, value)| Op::Set(register, value));
        let ops = sets.chain(splices.into_iter().map(Op::Splice)).collect();
        let edit = Edit { record: self.id, previous: self.previous, ops };
        if codec::encode(&edit).len() > limits::ENTRY_BODY - 1024 {
            return Err(Invalid::TooLarge);
        }
        Ok((!edit.ops.is_empty()).then_some(Event::Record(self.kind, edit)))
    }
}

pub(crate) fn means_none(typed: &str) -> bool {
    typed.trim().is_empty() || typed.trim().eq_ignore_ascii_case("none")
}

/// `text` without its padding, if that leaves something that is not too long.
pub(crate) fn line<'a>(
    what: &'static str,
    text: &'a str,
    limit: usize,
) -> Result<&'a str, Invalid> {
    match text.trim() {
        "" => Err(Invalid::Empty(what)),
        text if text.len() > limit => Err(Invalid::TooLong { what, size: text.len(), limit }),
        text => Ok(text),
    }
}
