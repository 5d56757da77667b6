use agents_api::{
    Result,
    task::{Brief, Section},
};
use jiff::ZonedDateTime;

use super::list::{self, Narrowing};
use crate::{shell::Shell, show::STRONG};

/// Sum up the day: what is overdue, due, under way, waiting and ready
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    narrowing: Narrowing,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let day = Some(ZonedDateTime::now().date());
        let brief = shell.call(&Brief { day, filter: self.narrowing.filter() })?;
        super::warn_of_lost_claims(shell)?;
        shell.print(&brief, || {
            let sections = brief.sections().into_iter().filter(|(_, section)| section.total > 0);
            match Vec::from_iter(sections.map(section)).join("\n") {
                nothing if nothing.is_empty() => "Nothing needs attention.".into(),
                sections => sections,
            }
        })
    }
}

fn section((name, Section { total, tasks }): (&str, &Section)) -> String {
    let more = match total - tasks.len() as u64 {
        0 => String::new(),
        more => format!("and {more} more\n"),
    };
    format!("{STRONG}{name}{STRONG:#}\n{}{more}", list::table(tasks, ""))
}
