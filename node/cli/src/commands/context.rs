use agents_api::{Result, knowledge::Context};

use crate::{parse, shell::Shell};

/// Print what an agent is told about the work at hand
///
/// First come the notes that are always recalled, then those about the files, then those that match
/// the query, or without one the newest. The last line says what did not fit.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The work, in words, or `-` for standard input
    query: Vec<String>,
    /// A file or folder that the work touches; may be repeated
    #[arg(long, short, value_name = "PATH")]
    file: Vec<String>,
    /// At most this many characters, from 1000 to 100000; by default `context.budget` in config.toml
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// The project, if not this folder's: a name, or `none`
    #[arg(long, short, value_name = "NAME")]
    project: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { query, file: files, budget, project } = self;
        let query = Some(parse::text(query.join(" "))?);
        let context = shell.call(&Context { query, files, budget, project })?;
        shell.print(&context, || context.text.clone())
    }
}
