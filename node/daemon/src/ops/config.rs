use std::{path::Path, sync::Arc};

use agents_api::{
    Failure, Hint, Result,
    config::{
        Discard, Discarded, Edition, Heads, History, Inspect, Listed, Publish, Save, Stage, State,
        Status,
    },
    phrase,
};
use agents_crdt::{Event, config::Posted, view::Lookup};
use agents_log::{blob::Blob, now};
use agents_profiles::Source;
use agents_shared::{Digest, codec};
use tokio::task::block_in_place;

use super::{Perform, propose::store, the_one};
use crate::{
    node::Node,
    snapshots::{self, Folder, Turn, history},
    stored::Stored,
};

impl Perform for Inspect {
    async fn perform(self, node: &Arc<Node>) -> Result<Status> {
        let mut turn = Turn::take(node).await?;
        let failure = turn.apply().await.err();
        let conflicts = turn.applied.conflicts();
        let (state, problem) = match (turn.due()?, failure) {
            (Err(hindrance), _) => (hindrance.state(), Some(hindrance.into())),
            (_, Some(failure)) => (State::Waiting, Some(failure)),
            (Ok(None), _) => (State::Unpublished, None),
            (Ok(Some(_)), _) => (State::Applied, conflicted(&conflicts)),
        };
        block_in_place(|| {
            let mut edited = Folder::at(&node.home.config).edits(&turn.applied.files)?;
            edited.retain(|path| !conflicts.contains(path));
            Ok(Status {
                state,
                applied: turn.applied.snapshot,
                heads: heads(node)?,
                edited: edited.into_iter().collect(),
                conflicts,
                problem: problem.or_else(|| unreadable(&node.home.config)),
            })
        })
    }
}

impl Perform for Heads {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Digest>> {
        block_in_place(|| heads(node))
    }
}

impl Perform for History {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Listed>> {
        block_in_place(|| {
            let (all, heads) = (history(node, |history| history.all().to_vec())?, heads(node)?);
            node.read(|ledger, _| {
                let list = |Posted { id, snapshot, author, void, .. }: &Posted| Listed {
                    id: *id,
                    content: snapshot.edition.content,
                    supersedes: snapshot.edition.supersedes.clone(),
                    note: snapshot.edition.note.clone(),
                    node: ledger.view.name_of(author),
                    signed_at: snapshot.approval.signed_at,
                    roster: snapshot.approval.heads.clone(),
                    head: heads.contains(id),
                    ignored: void.map(|why| why.to_string()),
                };
                Ok(all.iter().rev().map(list).collect())
            })
        })
    }
}

impl Perform for Save {
    async fn perform(self, node: &Arc<Node>) -> Result<Edition> {
        let edition = block_in_place(|| find(node, &self.id))?.snapshot.edition;
        let source = snapshots::fetch(node, &edition).await?;
        block_in_place(|| fs_err::write(&self.file, codec::encode(&source)))?;
        Ok(edition)
    }
}

impl Perform for Stage {
    async fn perform(self, node: &Arc<Node>) -> Result<Blob> {
        block_in_place(|| store(node, &self.file))
    }
}

impl Perform for Publish {
    async fn perform(self, node: &Arc<Node>) -> Result<()> {
        let (_turn, snapshot) = (Turn::take(node).await?, self.snapshot);
        block_in_place(|| {
            let checked =
                snapshot.check(node.here.space, &node.here.owner, node.space.replica().roster());
            checked.explain("the snapshot is refused", "see `agents owner approvers`")?;
            snapshots::open(node, &snapshot.edition)?;
            if heads(node)? != snapshot.edition.supersedes {
                return Err(Failure::new(
                    "another snapshot arrived meanwhile, so nothing was published",
                    "look at `agents config status`, and try again",
                ));
            }
            node.record(&Event::Config(snapshot.into())).map(drop)
        })
    }
}

impl Perform for Discard {
    async fn perform(self, node: &Arc<Node>) -> Result<Discarded> {
        let mut turn = Turn::take(node).await?;
        turn.apply().await?;
        if turn.target()?.is_none() {
            return Err(Failure::new(
                "there is no published config to go back to",
                "see `agents config status`",
            ));
        }
        let folder = Folder::at(&node.home.config);
        let aside = node.home.discarded().join(now().to_string());
        let paths = block_in_place(|| {
            let paths = chosen(folder.edits(&turn.applied.files)?, &self.paths)?;
            for path in &paths {
                folder.clear(&mut turn.applied.base, path, &aside)?;
            }
            turn.applied.save(&node.home).map(|()| paths)
        })?;
        turn.apply().await?;
        Ok(Discarded { paths, kept_in: aside.exists().then_some(aside) })
    }
}

fn heads(node: &Node) -> Result<Vec<Digest>> {
    history(node, |history| history.heads().iter().map(|head| head.id).collect())
}

fn find(node: &Node, prefix: &str) -> Result<Posted> {
    history(node, |history| {
        let fits = |id: &Digest| !prefix.is_empty() && id.to_string().starts_with(prefix);
        let ids: Vec<_> = history.all().iter().map(|posted| posted.id).filter(fits).collect();
        let found = match ids[..] {
            [] => Lookup::Nothing,
            [id] => Lookup::One(id),
            _ => Lookup::Several(ids),
        };
        let id = the_one(found, "snapshot", prefix, "config history")?;
        Ok(history.get(&id).expect("it was just found").clone())
    })?
}

/// The `edits` that are at or below one of `wanted`, or all if that is empty.
fn chosen(edits: impl IntoIterator<Item = String>, wanted: &[String]) -> Result<Vec<String>> {
    let is_within = |path: &String, wanted: &String| Path::new(path).starts_with(wanted);
    let is_wanted =
        |path: &String| wanted.is_empty() || wanted.iter().any(|it| is_within(path, it));
    let paths: Vec<_> = edits.into_iter().filter(is_wanted).collect();
    match wanted.iter().find(|it| !paths.iter().any(|path| is_within(path, it))) {
        Some(idle) => Err(Failure::new(
            format!("`{idle}` has no local edit"),
            "name it as `agents config status` lists it",
        )),
        None => Ok(paths),
    }
}

fn conflicted(conflicts: &[String]) -> Option<Failure> {
    let files = phrase::count(conflicts.len(), "file", "files");
    Some(Failure::new(
        format!(
            "local edits keep the published version of {files} out, such as {}",
            conflicts.first()?
        ),
        "see `agents config diff`; take what was published with `agents config discard`, \
         or make yours count with `agents config publish`",
    ))
}

fn unreadable(config: &Path) -> Option<Failure> {
    Source::read(config).err().map(|mistake| Failure::new(&mistake, &mistake.hint))
}
