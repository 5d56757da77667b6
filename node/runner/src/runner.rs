//! Turns a permit into a run, if this machine has what the job needs.

use std::{collections::BTreeMap, io, path::PathBuf};

use agents_crdt::job::{Action, Refusal, Sandbox, Spec};
use agents_log::{blob::Blobs, files};
use agents_profiles::Source;
use agents_providers::{Launch, Settings};
use agents_shared::JobId;

use crate::{
    Outfit, Permit, Policy, Rules, Run, Stream, Taken, Unfit,
    fence::Allowance,
    profile::{self, Variables},
    review::{self, Charter},
    sandbox,
    workspace::{self, Workspace},
};

/// The folders that matter to a job.
#[derive(Debug, Clone)]
pub struct Places {
    /// Holds a folder for each job.
    pub jobs: PathBuf,
    /// Holds a cache for each project.
    pub caches: PathBuf,
    /// The node's state, with the logins of its profiles.
    pub data: PathBuf,
    /// The node's own folders, which no sandboxed job may see.
    pub private: Vec<PathBuf>,
    /// Where the user's toolchains and logins are.
    pub user_home: PathBuf,
    /// The `PATH` that jobs get.
    pub search_path: crate::SearchPath,
}

impl Places {
    /// A job's folder.
    pub fn job(&self, id: &JobId) -> PathBuf {
        self.jobs.join(id.to_string())
    }

    /// The file with one of a job's streams so far.
    pub fn stream(&self, id: &JobId, stream: Stream) -> PathBuf {
        self.job(id).join(stream.file())
    }

    /// Removes the folder of each job for which `is_erased` holds, and then all caches, which may hold
    /// something of such a job too.
    pub fn remove_erased(&self, is_erased: impl Fn(&JobId) -> bool) -> io::Result<()> {
        for folder in files::absent_is_fine(fs_err::read_dir(&self.jobs))?.into_iter().flatten() {
            let folder = folder?;
            if folder
                .file_name()
                .to_str()
                .and_then(|name| name.parse().ok())
                .is_some_and(|id| is_erased(&id))
            {
                files::absent_is_fine(workspace::remove_tree(&self.caches))?;
                workspace::remove_tree(&folder.path())?;
            }
        }
        Ok(())
    }
}

/// Starts the jobs of one node.
pub struct Runner {
    places: Places,
    blobs: Blobs,
    taken: Taken,
    sandbox_works: bool,
}

impl Runner {
    /// A runner that keeps its jobs in `places`.
    pub fn new(places: Places, blobs: Blobs, taken: Taken) -> Self {
        Self { places, blobs, taken, sandbox_works: false }
    }

    /// Whether this home has taken the job before. A folder that outlived a restore of the list counts too.
    pub fn has_taken(&self, id: &JobId) -> bool {
        self.taken.contains(id) || self.places.job(id).exists()
    }

    /// Takes a job for good. A refusal for lack of something leaves it untaken, so that it can be
    /// approved again once that is put right. `config` and `secrets` are those that it names.
    pub fn take(
        &mut self,
        permit: Permit,
        config: Option<&Source>,
        secrets: Variables,
        policy: &Policy,
        review: &review::Settings,
        providers: &BTreeMap<String, Settings>,
    ) -> Result<Run, Refusal> {
        let unable = |why: &dyn std::fmt::Display| Refusal::Unable(why.to_string());
        let spec = permit.spec();
        let mut commits = spec.repository.iter().flat_map(|repository| {
            let progress =
                repository.progress.iter().flat_map(|it| it.head.iter().chain([&it.commit]));
            let tips = repository.bundles.iter().map(|bundle| &bundle.tip);
            repository.head.iter().chain([&repository.commit]).chain(tips).chain(progress)
        });
        if !commits.all(|commit| crate::repository::is_hash(commit)) {
            return Err(unable(&"it does not name its commit by a full hash"));
        }
        let outfit = Outfit::of(spec, config).map_err(|why| unable(&why))?;
        let rules = policy.rules(spec).map_err(|why| unable(&why))?;
        let charter =
            Charter::new(review, &rules, providers, &self.places).map_err(|why| unable(&why))?;
        Allowance::of(&rules).map_err(|why| unable(&why))?;
        if rules.sandbox != Sandbox::Waived && !self.sandbox_works {
            let advice = "run `agents node probe` there for the fix and approve again, \
                 or propose the job with --no-sandbox";
            sandbox::probe()
                .map_err(|why| unable(&format_args!("{why} on its machine; {advice}")))?;
            self.sandbox_works = true;
        }
        let agent = outfit.variables(&secrets).and_then(|env| self.agent(spec, env, providers));
        let agent = agent.map_err(|why| unable(&why))?;
        if let Some(Launch { name, .. }) = agent.as_ref().filter(|it| !it.has_cost())
            && rules.cost.is_some()
        {
            return Err(unable(&format_args!(
                "it has a cost limit, and `{name}` reports no cost; set `providers.{name}.prices` in its machine's config.toml, or limit its turns instead"
            )));
        }
        self.taken
            .add(spec.id())
            .and_then(|()| self.run(spec, rules, agent, Some(charter)))
            .and_then(|run| run.with_secrets(secrets).equip(&outfit))
            .map_err(|error| unable(&error))
    }

    /// Winds up a job that was running when the daemon died. It gathers the work and starts nothing.
    pub fn wind_up(
        &self,
        spec: &Spec,
        policy: &Policy,
        providers: &BTreeMap<String, Settings>,
    ) -> io::Result<Run> {
        // The agent is looked up only for the secrets that its conversation may hold.
        let agent = self.agent(spec, Variables::new(), providers).ok().flatten();
        self.run(spec, policy.rules(spec).map_err(io::Error::other)?, agent, None)
    }

    fn agent(
        &self,
        spec: &Spec,
        variables: Variables,
        providers: &BTreeMap<String, Settings>,
    ) -> Result<Option<Launch>, Unfit> {
        let Action::Agent { provider, model, .. } = &spec.action else { return Ok(None) };
        let settings = providers.get(provider).cloned().unwrap_or_default();
        let (model, profile) = (model.as_deref(), spec.profile.as_deref());
        profile::launch(provider, model, profile, variables, settings, &self.places).map(Some)
    }

    /// Without a `charter`, it is only wound up.
    fn run(
        &self,
        spec: &Spec,
        rules: Rules,
        agent: Option<Launch>,
        charter: Option<Charter>,
    ) -> io::Result<Run> {
        let workspace = Workspace::prepare(&self.places, &rules, spec, agent.as_ref())?;
        Ok(Run {
            spec: spec.clone(),
            workspace,
            agent,
            rules,
            secrets: Default::default(),
            blobs: self.blobs.clone(),
            interrupted: charter.is_none(),
            charter: charter.unwrap_or_default(),
        })
    }
}
