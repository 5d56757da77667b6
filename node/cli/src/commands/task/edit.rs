use agents_api::{
    Result,
    task::{Change, Due, Edit, Status},
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use crate::{parse, shell::Shell};

/// Change a task; setting a field also settles a conflict in it
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub(crate) struct Args {
    /// The task, by any unambiguous start of its id
    id: String,
    /// A new title
    #[arg(long, value_name = "TEXT", group = "change")]
    title: Option<String>,
    /// The whole new description, or `-` for standard input
    #[arg(long, value_name = "TEXT", group = "change", allow_hyphen_values = true)]
    body: Option<String>,
    /// A new status
    #[arg(long, group = "change", value_parser = PossibleValuesParser::new(Status::VARIANTS).try_map(|name| name.parse::<Status>()))]
    status: Option<Status>,
    /// A new due day: YYYY-MM-DD, `today`, `tomorrow` or `none`
    #[arg(long, value_name = "DATE", group = "change", value_parser = parse::due)]
    due: Option<Due>,
    /// Add a label; may be repeated
    #[arg(long, group = "change")]
    label: Vec<String>,
    /// Remove a label; may be repeated
    #[arg(long, value_name = "LABEL", group = "change")]
    unlabel: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { id, status, due, label, unlabel, .. } = self;
        let (title, body) =
            (self.title.map(parse::text).transpose()?, self.body.map(parse::text).transpose()?);
        let task = shell
            .call(&Edit { id, change: Change { title, body, status, due, label, unlabel } })?;
        shell.print(&task, || super::show::headline("Changed", &task))
    }
}
