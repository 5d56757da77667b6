use std::sync::Arc;

use agents_api::{
    Failure, Hint, Result,
    record::{Detail, Window},
    task::{
        Add, Attach, Brief, Briefing, Claim, Edit, List, LostClaim, LostClaims, Outcome,
        ReadWindow, Release, Save, Show, Task,
    },
};
use agents_crdt::record::Kind;
use agents_log::now;
use agents_shared::{RecordId, limits};
use jiff::ZonedDateTime;
use tokio::task::block_in_place;

use super::{Answer, Call, Perform};
use crate::{network, node::Node};

impl Answer for Add {
    fn answer(self, call: &Call<'_>) -> Result<Task> {
        show(call, call.write(|desk| desk.add_task(&self.0))?)
    }
}

impl Answer for Edit {
    fn answer(self, call: &Call<'_>) -> Result<Outcome> {
        call.guard_body(&self.target, &self.change.body)?;
        let id = call.write(|desk| desk.edit_task(&self.target, &self.change))?;
        call.read(|reader| reader.outcome(id))
    }
}

impl Answer for Show {
    fn answer(self, call: &Call<'_>) -> Result<Detail<Task>> {
        call.read(|reader| reader.task_detail(&self.id, self.revision.as_deref()))
    }
}

impl Answer for List {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Task>> {
        let shape = |task: Task| if self.page.abridged { task.abridged() } else { task };
        call.read(|reader| {
            self.page.of(reader.tasks(&self.filter)?).map(|task| task.map(shape)).collect()
        })
    }
}

impl Answer for ReadWindow {
    fn answer(self, call: &Call<'_>) -> Result<Window<Task>> {
        call.read(|reader| reader.task_window(&self.filter, self.span))
    }
}

impl Answer for Claim {
    fn answer(self, call: &Call<'_>) -> Result<Task> {
        let length = self.length.unwrap_or(limits::CLAIM_DEFAULT);
        show(call, call.write(|desk| desk.claim_task(&self.id, &self.by, length))?)
    }
}

impl Answer for Release {
    fn answer(self, call: &Call<'_>) -> Result<Task> {
        show(call, call.write(|desk| desk.release_task(&self.id, &self.by, self.force))?)
    }
}

impl Answer for LostClaims {
    fn answer(self, call: &Call<'_>) -> Result<Vec<LostClaim>> {
        call.read(|reader| reader.lost_claims())
    }
}

impl Answer for Brief {
    fn answer(self, call: &Call<'_>) -> Result<Briefing> {
        let day = self.day.unwrap_or_else(|| ZonedDateTime::now().date());
        call.read(|reader| reader.brief(day, &self.filter))
    }
}

impl Answer for Attach {
    fn answer(self, call: &Call<'_>) -> Result<Task> {
        let id = call.read(|reader| reader.id(Kind::Task, &self.id))?.to_string();
        // Opening a pipe could wait for ever.
        if !fs_err::metadata(&self.file).hint("check the path")?.is_file() {
            let message = format!("{} is not an ordinary file", self.file.display());
            return Err(Failure::new(message, "pack it into one, or attach only its path"));
        }
        let file = fs_err::File::open(&self.file).hint("make it readable")?;
        let blob = call
            .node
            .space
            .blobs()
            .add(&mut rand::rng(), file)
            .hint("check that the disk has room")?;
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        show(call, call.write(|desk| desk.attach_file(&id, &name, blob))?)
    }
}

impl Perform for Save {
    async fn perform(self, node: &Arc<Node>) -> Result<String> {
        let (name, blob) = block_in_place(|| {
            node.read(|ledger, replica| {
                ledger.reader(replica, now()).attached_file(&self.id, &self.name)
            })
        })?;
        network::save(node, &blob, &self.file).await?;
        Ok(name)
    }
}

fn show(call: &Call<'_>, id: RecordId) -> Result<Task> {
    call.read(|reader| Ok(reader.outcome(id)?.task))
}
