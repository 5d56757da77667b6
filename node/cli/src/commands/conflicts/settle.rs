use std::num::NonZeroUsize;

use agents_api::{
    Failure, Result,
    record::{Conflicts, Dispute, Problem, Settle},
};
use agents_shared::text;

use crate::{commands::record, shell::Shell};

/// Keep one of a field's concurrent values
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, note or project, by any unambiguous start of its id
    id: String,
    /// The field; it may be left out if only one has a conflict
    field: Option<String>,
    /// The value's number, as `agents conflicts` lists it; 1 is the one that is shown
    #[arg(long, value_name = "N")]
    keep: NonZeroUsize,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let mut disputes = shell.call(&Conflicts {})?;
        disputes.retain(|it| {
            it.problem == Problem::Values
                && it.record.id.to_string().starts_with(&self.id)
                && self.field.as_ref().is_none_or(|field| *field == it.conflict.field)
        });
        // A body's conflicts are settled one by one, from the first.
        disputes.dedup_by_key(|it| (it.record.id, it.conflict.field.clone()));
        let refusal = |why| Failure::new(why, "see `agents conflicts`");
        let Dispute { record, conflict, .. } = match &disputes[..] {
            [one] => one,
            [] => return Err(refusal("there are no such concurrent values".into())),
            _ => {
                return Err(refusal(
                    "that fits several conflicts; name the field and more of the id".into(),
                ));
            }
        };
        let (field, count) = (conflict.field.clone(), conflict.values.len());
        let value = conflict.values.get(self.keep.get() - 1).cloned();
        let value = value.ok_or_else(|| refusal(format!("{field} has only {count} values")))?;
        let kept = text::line(&format!("{field} is {}", record::value(&value)));
        let settled =
            shell.call(&Settle { kind: record.kind, id: record.id.to_string(), field, value })?;
        shell.print(&settled, || format!("Settled {}: {kept}", settled.id.short()))
    }
}
