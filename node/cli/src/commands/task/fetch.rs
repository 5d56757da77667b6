use std::path::{Path, PathBuf};

use agents_api::{
    Failure, Hint, Result,
    task::{Save, Show},
};
use agents_shared::text;

use crate::shell::Shell;

/// Save a file that is attached to a task; it never replaces one that is there
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// The file's name, or the id that `task show` gives beside it
    name: String,
    /// Where to save it [default: under its name, in this folder]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let id = shell.call(&Show { id: self.id, revision: None })?.record.id.to_string();
        let scratch = shell.scratch()?;
        let fetched = scratch.path().join("file");
        let name =
            shell.call_long("Fetching", &Save { id, name: self.name, file: fetched.clone() })?;
        // The name came from another machine, and must not lead out of this folder.
        let here = || Path::new(&name).file_name().map(PathBuf::from);
        let hint = "choose another place with --output";
        let output =
            self.output.or_else(here).ok_or_else(|| Failure::new("the file has no name", hint))?;

        let whole = std::path::absolute(&output)?;
        let mut copy =
            tempfile::NamedTempFile::new_in(whole.parent().unwrap_or(&whole)).hint(hint)?;
        std::io::copy(&mut fs_err::File::open(fetched)?, &mut copy).hint(hint)?;
        copy.persist_noclobber(&output).map_err(|it| it.error).explain(output.display(), hint)?;
        let output = output.display().to_string();
        shell.print(&serde_json::json!({ "file": output }), || {
            format!("Saved {}", text::line(&output))
        })
    }
}
