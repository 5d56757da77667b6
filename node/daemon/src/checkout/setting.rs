//! `.agents/project`: a file whose first line names the project of everything below its folder.

use std::{
    io::{BufRead, BufReader, Read},
    os::unix::fs::MetadataExt,
    path::Path,
};

use agents_api::{Failure, Hint, Result};

const LONGEST_LINE: u64 = 1024;

/// The nearest folder, from `dir` upwards, whose file names a project, and that name.
pub(super) fn nearest(dir: &Path) -> Result<Option<(&Path, String)>> {
    for folder in dir.ancestors() {
        let file = folder.join(".agents/project");
        if file.is_file() && !is_planted(folder) {
            let name = first_line(&file)?;
            if !name.is_empty() {
                return Ok(Some((folder, name)));
            }
        }
    }
    Ok(None)
}

/// In a folder such as `/tmp`, any user could choose the project for everyone else.
fn is_planted(folder: &Path) -> bool {
    let me = rustix::process::geteuid().as_raw();
    folder.metadata().is_ok_and(|folder| folder.mode() & 0o002 != 0)
        && folder.join(".agents").symlink_metadata().is_ok_and(|made| made.uid() != me)
}

fn first_line(path: &Path) -> Result<String> {
    let file = fs_err::File::open(path).hint("make it readable, or remove it")?;
    let mut line = Vec::new();
    let length = BufReader::new(file.take(LONGEST_LINE)).read_until(b'\n', &mut line)?;
    match str::from_utf8(&line).map(|line| line.trim_start_matches('\u{feff}').trim()) {
        Ok(name) if (length as u64) < LONGEST_LINE && !name.contains(char::is_control) => {
            Ok(name.to_owned())
        }
        _ => Err(Failure::new(
            format!("{} does not start with a project's name", path.display()),
            "put the name alone on its first line, and save it as UTF-8",
        )),
    }
}
