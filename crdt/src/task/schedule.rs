//! When a task is due, when it is reminded of, and how it comes back.

use agents_shared::{RecordId, limits};
use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};

use super::{
    BLOCKED_BY, CLAIM, CLOSED, Change, DECISION, DUE, Due, LOG, MONTH_DAY, OFF, REF, REMIND,
    REPEAT, Repeat, STAGE, STATUS, TICKED, typed_due,
};
use crate::{
    Desk, Error, Invalid,
    patch::Patch,
    record::{Content, Kind, Register},
    span,
};

impl Desk<'_> {
    pub(super) fn schedule(&self, patch: &mut Patch, change: &Change) -> Result<(), Invalid> {
        let malformed = |what, value: &str, expected| Invalid::Malformed {
            what,
            value: value.into(),
            expected,
        };
        patch.typed(DUE, &change.due, |typed| {
            typed.parse().or_else(|_| typed_due(typed, &self.local_time()))
        })?;
        patch.typed(REPEAT, &change.repeat, |typed| {
            let expected = "daily, weekdays, weekly, monthly or none";
            typed.parse::<Repeat>().map_err(|_| malformed("way to repeat", typed, expected))
        })?;
        // Without a value a reminder has its default, so `none` must be spelled out.
        let remind = change.remind.as_deref().map(|typed| match span::parse(typed) {
            Some(ahead) if ahead <= limits::REMINDER => {
                Ok(ahead.div_ceil(limits::MINUTE).to_string())
            }
            None if typed.trim() == "0" => Ok("0".into()),
            None if typed.trim() == OFF || crate::patch::means_none(typed) => Ok(OFF.into()),
            _ => {
                Err(malformed("time ahead", typed, "one such as 30m, 2h or 1d, up to 30d, or off"))
            }
        });
        patch.set(REMIND, remind.transpose()?);

        if patch.touches(DUE) {
            patch.clear(MONTH_DAY);
        }
        if patch.value(DUE).is_none() && patch.value(REPEAT).is_some() {
            if change.due.is_some() {
                return Err(Invalid::Needs("a task that repeats needs a due day"));
            }
            patch.set(DUE, change.repeat.as_ref().map(|_| Due::on(self.local_time().date())));
        }
        if patch.value(DUE).is_none() && patch.touches(REMIND) && patch.value(REMIND) != Some(OFF) {
            return Err(Invalid::Needs("a reminder needs a due day"));
        }
        Ok(())
    }

    /// All of it follows from the finished task, and none from the clock,
    /// so machines that both finish that one write the same.
    pub(super) fn next_occurrence(
        &self,
        finished: RecordId,
        content: &Content,
    ) -> Result<Option<Patch>, Error> {
        let (Some(repeat), Some::<Due>(due)) = (content.field(REPEAT), content.field(DUE)) else {
            return Ok(None);
        };
        let month_day = content.field(MONTH_DAY).unwrap_or(due.day().day());
        let (id, Some(next_due)) = (successor(finished), due.after(repeat, month_day)) else {
            return Ok(None);
        };
        if !self.is_free(Kind::Task, id)? {
            return Ok(None);
        }
        let mut next = Patch::creating(Kind::Task, id);
        for (register, value) in content.values() {
            let carries_over = match register {
                Register::Field(name) => {
                    ![STATUS, CLOSED, REF, STAGE, MONTH_DAY].contains(&&**name)
                }
                Register::Item(list, _) => {
                    ![TICKED, LOG, DECISION, CLAIM, BLOCKED_BY].contains(&&**list)
                }
                Register::Label(_) | Register::File(_) => true,
            };
            next.write(register.clone(), carries_over.then_some(value));
        }
        next.set(DUE, Some(next_due));
        next.set(MONTH_DAY, (repeat == Repeat::Monthly).then_some(month_day));
        next.set_body(Some(&content.body));
        Ok(Some(next))
    }

    fn local_time(&self) -> ZonedDateTime {
        let now = self.now.try_into().ok().and_then(|now| Timestamp::from_millisecond(now).ok());
        now.unwrap_or(Timestamp::MAX).to_zoned_datetime(TimeZone::system())
    }
}

pub(super) fn successor(id: RecordId) -> RecordId {
    RecordId::derive("agents next occurrence v1", &id.0)
}
