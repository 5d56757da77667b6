use agents_api::{
    Result,
    job::{self, Job, Show, Usage},
};
use agents_shared::text;

use crate::{
    shell::Shell,
    show::{self, STRONG},
};

/// Show a job, and why it has not run if it has not
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let job = shell.call(&Show { id: self.id })?;
        shell.print(&job, || in_full(&job))
    }
}

pub(super) fn in_full(job: &Job) -> String {
    let repository = job
        .repository
        .as_ref()
        .zip(job.commit.as_ref())
        .map(|(name, commit)| format!("{name} at {commit}"));
    let result = job
        .branch
        .as_ref()
        .filter(|_| job.changed)
        .map(|branch| format!("{branch}, by `agents job fetch {}`", job.id.short()));
    let pending = |next: &Job| {
        format!(
            "attempt {} on {}, for `agents job approve {}`",
            next.attempt,
            next.node,
            job.id.short()
        )
    };
    let fields = show::fields([
        ("Id", job.id.to_string()),
        ("Status", job.status.to_string()),
        ("Reason", show::optional(job.reason.as_ref())),
        ("Waiting", show::optional(job.pending.as_deref().map(pending))),
        ("Machine", job.node.clone()),
        ("Attempt", show::optional((job.attempt > 1).then_some(job.attempt))),
        ("Task", show::optional(job.task.map(|task| task.short()))),
        ("Repository", show::optional(repository)),
        ("Proposed", show::time(job.proposed_at)),
        ("Expires", show::optional(job.started_at.is_none().then(|| show::time(job.expires_at)))),
        ("Started", show::optional(job.started_at.map(show::time))),
        ("Ended", show::optional(job.ended_at.map(show::time))),
        (
            "Checkpoint",
            show::optional(job.saved_at.filter(|_| job.ended_at.is_none()).map(show::time)),
        ),
        ("Used", usage(&job.usage)),
        ("Left by earlier attempts", job.left_earlier.join(", ")),
        ("Result", show::optional(result)),
        (
            "Not sent back",
            show::optional(job.left_behind.as_ref().map(|dir| format!("{dir} on {}", job.node))),
        ),
    ]);
    let asks = job.requests.iter().map(|request| {
        let (ids, until) =
            (format!("{} {}", job.id.short(), request.id.short()), show::time(request.expires_at));
        format!(
            "\n{STRONG}Asks for {}{STRONG:#}\nAnswer by {until} with `agents job allow {ids}` or `agents job deny {ids}`.\n",
            text::line(&request.summary())
        )
    });
    let fields = fields + &asks.collect::<String>();
    let answer =
        show::optional(job.answer.as_ref().map(|answer| format!("\n{}", text::block(answer))));
    format!(
        "{STRONG}{}{STRONG:#}\n{fields}{answer}",
        text::block(job::describe(&job.action).trim_end())
    )
}

fn usage(&Usage { turns, input_tokens, cached_tokens, output_tokens, cost }: &Usage) -> String {
    let cost = show::optional(cost.map(|cost| format!(", {}", show::dollars(cost))));
    let turns = show::count(turns as usize, "turn", "turns");
    let used = format!(
        "{turns}, {input_tokens} tokens in ({cached_tokens} cached), {output_tokens} out{cost}"
    );
    show::optional((input_tokens + output_tokens > 0).then_some(used))
}
